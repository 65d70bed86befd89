//! Harrell's concordance. Two rows are a pair if it is known which had the event first, and the pair is concordant if
//! that row has the higher risk. Truths are signed.

use std::iter::successors;

/// The share of the pairs that are concordant.
pub fn concordance(risks: &[f64], truths: &[f64]) -> f64 {
    let [right, pairs] = concordant_pairs(risks, truths);
    right.iter().sum::<f64>() / pairs.iter().sum::<f64>()
}

/// `[rows]` each: how many of a row's pairs are concordant, and how many it has. Equal risks count half.
pub fn concordant_pairs(risks: &[f64], truths: &[f64]) -> [Vec<f64>; 2] {
    let mut sorted = risks.to_vec();
    sorted.sort_by(f64::total_cmp);
    let ranks: Vec<usize> = risks.iter().map(|risk| sorted.partition_point(|other| other < risk)).collect();
    let ends = in_order_of_ending(truths);
    let ties = || ends.chunk_by(|a, b| a.0 == b.0);
    let (mut right, mut pairs) = (vec![0.0; risks.len()], vec![0.0; risks.len()]);
    let mut later = Counts::new(risks.len());
    for tied in ties().rev() {
        for &(_, row) in tied.iter().filter(|end| end.0 > 0.0) {
            (right[row], pairs[row]) = (later.below(ranks[row]), later.all);
        }
        tied.iter().for_each(|&(_, row)| later.add(ranks[row]));
    }
    let mut earlier = Counts::new(risks.len());
    for tied in ties() {
        for &(_, row) in tied {
            right[row] += earlier.all - earlier.below(ranks[row]);
            pairs[row] += earlier.all;
        }
        tied.iter().filter(|end| end.0 > 0.0).for_each(|&(_, row)| earlier.add(ranks[row]));
    }
    [right, pairs]
}

/// Pairs of a truth and its row, by when follow-up ends. At one time, events come first.
pub fn in_order_of_ending(truths: &[f64]) -> Vec<(f64, usize)> {
    let mut ends: Vec<(f64, usize)> = truths.iter().copied().zip(0..).collect();
    ends.sort_by(|a, b| a.0.abs().total_cmp(&b.0.abs()).then(b.0.total_cmp(&a.0)));
    ends
}

/// A Fenwick tree, which counts rows by the rank of their risk.
struct Counts {
    tree: Vec<f64>,
    all: f64,
}

impl Counts {
    fn new(ranks: usize) -> Self {
        Self { tree: vec![0.0; ranks + 1], all: 0.0 }
    }

    fn add(&mut self, rank: usize) {
        let length = self.tree.len();
        let nodes = successors(Some(rank + 1), |&node| Some(node + (node & node.wrapping_neg())));
        nodes.take_while(|&node| node < length).for_each(|node| self.tree[node] += 1.0);
        self.all += 1.0;
    }

    /// Those of the same rank count half.
    fn below(&self, rank: usize) -> f64 {
        let sum = |end| {
            successors(Some(end), |&node: &usize| (node > 0).then(|| node & (node - 1))).map(|node| self.tree[node])
        };
        sum(rank).chain(sum(rank + 1)).sum::<f64>() / 2.0
    }
}
