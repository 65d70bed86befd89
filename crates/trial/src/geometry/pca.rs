//! Principal components.

use nalgebra::DMatrix;

use super::points::Points;
use crate::error::TrialError;

/// The eigendecomposition is cubic in the width.
const WIDEST: usize = 2048;
const BLOCK_ROWS: usize = 1024;

/// The first `most` components of centred points, each at unit variance. Components without variance are left out.
pub fn principal_components(points: &Points, most: usize) -> Result<Points, TrialError> {
    let width = points.width;
    if width > WIDEST {
        return Err(TrialError::TooWide { width, most: WIDEST });
    }
    // [width, rows of the block]
    let blocks = || {
        let widen =
            |block: &[f32]| DMatrix::from_fn(width, block.len() / width, |i, j| f64::from(block[j * width + i]));
        points.values.chunks(BLOCK_ROWS * width).map(widen)
    };
    let mut covariance = DMatrix::zeros(width, width);
    blocks().for_each(|block| covariance.gemm(1.0 / points.rows() as f64, &block, &block.transpose(), 1.0));
    let eigen = covariance.symmetric_eigen();

    let mut order: Vec<usize> = (0..width).collect();
    order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
    order.truncate(most);
    order.retain(|&axis| eigen.eigenvalues[axis] > 1e-9);
    if order.is_empty() {
        return Err(TrialError::NothingVaries);
    }
    let mut projection = DMatrix::zeros(order.len(), width);
    for (component, &axis) in order.iter().enumerate() {
        let direction = eigen.eigenvectors.column(axis);
        // An eigenvector's sign is arbitrary: make its largest entry positive.
        let scale = direction[direction.iamax()].signum() / eigen.eigenvalues[axis].sqrt();
        projection.set_row(component, &(direction.transpose() * scale));
    }
    let mut values = Vec::with_capacity(points.rows() * order.len());
    blocks().for_each(|block| values.extend((&projection * block).iter().map(|&value| value as f32)));
    Ok(Points { width: order.len(), values })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_scikit_learn() {
        let (rows, expected): (Vec<Vec<f32>>, Vec<Vec<f32>>) =
            serde_json::from_str(include_str!("../../fixtures/pca.json")).unwrap();
        let components = principal_components(&Points::from_rows(&rows), 3).unwrap();
        assert_eq!(components.width, 3);
        assert!(components.values.iter().zip(expected.concat()).all(|(ours, theirs)| (ours - theirs).abs() < 1e-4));
    }

    #[test]
    fn a_copied_column_adds_no_component() {
        let points = Points::from_rows(&[vec![-1.0, -1.0], vec![1.0, 1.0]]);
        assert_eq!(principal_components(&points, 10).unwrap(), Points::from_rows(&[vec![-1.0], vec![1.0]]));
    }
}
