//! k-means: greedy k-means++ starts, and Lloyd's iteration with Hamerly's bounds.
//!
//! It follows scikit-learn, as the thesis's partition does. A site's density has a cheaper k-means of its own.

use rand::{RngExt, rngs::ChaCha8Rng};

use super::points::{Points, squared_distance};

const STARTS: usize = 10;
const MOST_ITERATIONS: usize = 300;
/// Of the centres' summed squared shifts, for points at unit variance.
const TOLERANCE: f32 = 1e-4;

/// `[rows]`: each point's cluster, from the best of several starts. A cluster may be empty if points coincide.
pub(crate) fn cluster(points: &Points, clusters: usize, random: &mut ChaCha8Rng) -> Vec<usize> {
    let fits = (0..STARTS).map(|_| converge(points, first_centres(points, clusters, random)));
    fits.min_by(|a, b| a.inertia.total_cmp(&b.inertia)).expect("there is a start").labels
}

struct Fit {
    labels: Vec<usize>,
    inertia: f64,
}

/// Each centre is the best of a few points drawn in proportion to their squared distance from the centres so far.
fn first_centres(points: &Points, clusters: usize, random: &mut ChaCha8Rng) -> Points {
    let total = |gaps: &[f32]| gaps.iter().copied().map(f64::from).sum::<f64>();
    let mut values = points.point(random.random_range(0..points.rows())).to_vec();
    let mut gaps: Vec<f32> = points.iter().map(|point| squared_distance(point, &values)).collect();
    for _ in 1..clusters {
        let candidates = (0..2 + (clusters as f64).ln() as usize).map(|_| {
            let mut remaining = random.random::<f64>() * total(&gaps);
            let drawn = gaps.iter().position(|&gap| {
                remaining -= f64::from(gap);
                remaining < 0.0
            });
            let centre = points.point(drawn.unwrap_or(0));
            let narrowed = points.iter().zip(&gaps).map(|(point, gap)| gap.min(squared_distance(point, centre)));
            let narrowed: Vec<f32> = narrowed.collect();
            (total(&narrowed), centre, narrowed)
        });
        let (_, centre, narrowed) = candidates.min_by(|a, b| a.0.total_cmp(&b.0)).expect("there is a candidate");
        values.extend(centre);
        gaps = narrowed;
    }
    Points { width: points.width, values }
}

fn converge(points: &Points, mut centres: Points) -> Fit {
    // A margin is a lower bound on how much further away the second-nearest centre is than the nearest.
    let (mut labels, mut margins): (Vec<usize>, Vec<f32>) = points.iter().map(|point| assign(point, &centres)).unzip();
    for _ in 0..MOST_ITERATIONS {
        let moved = cluster_means(points, &labels, &centres);
        let shifts: Vec<f32> = moved.iter().zip(centres.iter()).map(|(a, b)| squared_distance(a, b).sqrt()).collect();
        let largest = shifts.iter().copied().fold(0.0, f32::max);
        centres = moved;
        for ((point, label), margin) in points.iter().zip(&mut labels).zip(&mut margins) {
            *margin -= shifts[*label] + largest;
            if *margin < 0.0 {
                (*label, *margin) = assign(point, &centres);
            }
        }
        if shifts.iter().map(|shift| shift * shift).sum::<f32>() <= TOLERANCE {
            break;
        }
    }
    let gaps = points.iter().zip(&labels).map(|(point, &label)| squared_distance(point, centres.point(label)));
    Fit { inertia: gaps.map(f64::from).sum(), labels }
}

/// The nearest centre, the first of those that tie, and its margin.
fn assign(point: &[f32], centres: &Points) -> (usize, f32) {
    let (mut label, mut nearest, mut second) = (0, f32::INFINITY, f32::INFINITY);
    for (candidate, centre) in centres.iter().enumerate() {
        let distance = squared_distance(point, centre);
        second = second.min(distance.max(nearest));
        if distance < nearest {
            (label, nearest) = (candidate, distance);
        }
    }
    (label, second.sqrt() - nearest.sqrt())
}

/// An empty cluster keeps its centre.
fn cluster_means(points: &Points, labels: &[usize], centres: &Points) -> Points {
    let width = points.width;
    let (mut sums, mut counts) = (vec![0.0; centres.values.len()], vec![0.0; centres.rows()]);
    for (point, &label) in points.iter().zip(labels) {
        counts[label] += 1.0;
        sums[label * width..][..width].iter_mut().zip(point).for_each(|(sum, &value)| *sum += f64::from(value));
    }
    let mean = |(index, sum): (usize, &f64)| match counts[index / width] {
        0.0 => centres.values[index],
        count => (sum / count) as f32,
    };
    Points { width, values: sums.iter().enumerate().map(mean).collect() }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::{Purpose, stream};

    /// Rows, the labels from a start at the first five, and the inertia of the best of ten starts.
    fn scikit_learn() -> (Vec<Vec<f32>>, Vec<usize>, f64) {
        serde_json::from_str(include_str!("../../fixtures/kmeans.json")).unwrap()
    }

    #[test]
    fn from_one_start_agrees_with_scikit_learn() {
        let (rows, labels, _) = scikit_learn();
        assert_eq!(converge(&Points::from_rows(&rows), Points::from_rows(&rows[..5])).labels, labels);
    }

    #[test]
    fn the_best_start_is_as_good_as_scikit_learns() {
        let (rows, _, their_inertia) = scikit_learn();
        let points = Points::from_rows(&rows);
        let labels = cluster(&points, 5, &mut stream(0, Purpose::Sites));
        let centres = cluster_means(&points, &labels, &Points::from_rows(&rows[..5]));
        let gaps = points.iter().zip(labels).map(|(point, label)| squared_distance(point, centres.point(label)));
        assert!(f64::from(gaps.sum::<f32>()) < 1.01 * their_inertia);
    }

    #[test]
    fn more_clusters_than_distinct_points_leaves_some_empty() {
        let labels = cluster(&Points::from_rows(&[vec![0.0], vec![1.0], vec![0.0]]), 5, &mut stream(0, Purpose::Sites));
        assert!(labels[0] == labels[2] && labels[0] != labels[1]);
    }
}
