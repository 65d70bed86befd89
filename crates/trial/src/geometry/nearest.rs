//! Exact nearest neighbours, by a k-d tree.

use std::ops::Range;

use super::points::{Points, squared_distance};

const LEAF_POINTS: usize = 24;

pub(crate) struct Tree {
    root: Node,
    /// The rows, leaf after leaf.
    rows: Vec<usize>,
    /// Their points, in that order.
    points: Points,
}

enum Node {
    Leaf(Range<usize>),
    /// Points of the first half lie at or below `cut` on `axis`, and those of the second at or above.
    Branch {
        axis: usize,
        cut: f32,
        halves: Box<(Node, Node)>,
    },
}

struct Search<'a> {
    query: &'a [f32],
    /// `[width]`: how far the query lies outside the current node's box.
    offsets: Vec<f32>,
    distance: f32,
    row: usize,
}

impl Tree {
    /// Over the given rows of `points`, of which there must be one.
    pub(crate) fn new(points: &Points, mut rows: Vec<usize>) -> Self {
        let root = grow(points, &mut rows, 0);
        let values = rows.iter().flat_map(|&row| points.point(row)).copied().collect();
        Self { root, rows, points: Points { width: points.width, values } }
    }

    /// The row nearest to `query`: the lowest, of those that tie.
    pub(crate) fn nearest(&self, query: &[f32]) -> usize {
        let mut search = Search { query, offsets: vec![0.0; query.len()], distance: f32::INFINITY, row: self.rows[0] };
        self.visit(&self.root, 0.0, &mut search);
        search.row
    }

    fn visit(&self, node: &Node, box_distance: f32, search: &mut Search<'_>) {
        match node {
            Node::Leaf(positions) => {
                for position in positions.clone() {
                    let distance = squared_distance(search.query, self.points.point(position));
                    if (distance, self.rows[position]) < (search.distance, search.row) {
                        (search.distance, search.row) = (distance, self.rows[position]);
                    }
                }
            }
            Node::Branch { axis, cut, halves } => {
                let (offset, outer_offset) = (search.query[*axis] - cut, search.offsets[*axis]);
                let (near, far) = if offset < 0.0 { (&halves.0, &halves.1) } else { (&halves.1, &halves.0) };
                self.visit(near, box_distance, search);
                let far_distance = box_distance - outer_offset * outer_offset + offset * offset;
                // The slack keeps rounding from hiding a tie.
                if far_distance <= search.distance * 1.0001 {
                    search.offsets[*axis] = offset;
                    self.visit(far, far_distance, search);
                    search.offsets[*axis] = outer_offset;
                }
            }
        }
    }
}

/// Reorders `rows`, which start at position `start` among all rows.
fn grow(points: &Points, rows: &mut [usize], start: usize) -> Node {
    if rows.len() <= LEAF_POINTS {
        return Node::Leaf(start..start + rows.len());
    }
    let (axis, middle) = (widest_axis(points, rows), rows.len() / 2);
    rows.select_nth_unstable_by(middle, |&a, &b| points.point(a)[axis].total_cmp(&points.point(b)[axis]));
    let cut = points.point(rows[middle])[axis];
    let (low, high) = rows.split_at_mut(middle);
    let halves = rayon::join(|| grow(points, low, start), || grow(points, high, start + middle));
    Node::Branch { axis, cut, halves: Box::new(halves) }
}

/// The axis on which a cut at the median parts a sample of the rows most. Variance would favour rare indicators.
fn widest_axis(points: &Points, rows: &[usize]) -> usize {
    let mut sample = Vec::new();
    let mut narrowness = |axis: usize| {
        sample.clear();
        sample.extend(rows.iter().step_by(rows.len().div_ceil(64)).map(|&row| points.point(row)[axis]));
        let middle = sample.len() / 2;
        let median = *sample.select_nth_unstable_by(middle, f32::total_cmp).1;
        -f64::from(sample.iter().map(|value| (value - median).abs()).sum::<f32>())
    };
    crate::statistics::lowest((0..points.width).map(&mut narrowness)).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 30, failure_persistence: None, ..ProptestConfig::default() })]

        /// Whole coordinates make many ties.
        #[test]
        fn agrees_with_trying_every_row(rows in vec(vec((-3..4_i8).prop_map(f32::from), 5), 21..300)) {
            let points = Points::from_rows(&rows);
            let tree = Tree::new(&points, (20..rows.len()).collect());
            for query in &rows[..20] {
                let distances = rows[20..].iter().map(|row| f64::from(squared_distance(query, row)));
                prop_assert_eq!(tree.nearest(query), 20 + crate::statistics::lowest(distances).unwrap());
            }
        }
    }
}
