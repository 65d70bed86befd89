//! Harrell's concordance with its confidence interval, which needs the pairs of each row and not only their sum.

use std::iter::successors;

use super::{
    Estimate, Sample,
    auc::{FEWEST_EVENTS, chance, usual_variance},
    events::in_order,
};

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

/// `risks` and the signed `truths` are `[sample rows]`.
pub(crate) fn concordance(sample: &Sample, risks: &[f64], truths: &[f64]) -> Estimate {
    let mut sorted = risks.to_vec();
    sorted.sort_by(f64::total_cmp);
    let ranks: Vec<usize> = risks.iter().map(|risk| sorted.partition_point(|other| other < risk)).collect();
    let ends = in_order(truths);
    let ties = || ends.chunk_by(|a, b| a.0 == b.0);
    let (mut right, mut pairs) = (vec![0.0; risks.len()], vec![0.0; risks.len()]);
    let mut later = Counts::new(risks.len());
    for tied in ties().rev() {
        for &(_, place) in tied.iter().filter(|end| end.0 > 0.0) {
            (right[place], pairs[place]) = (later.below(ranks[place]), later.all);
        }
        tied.iter().for_each(|&(_, place)| later.add(ranks[place]));
    }
    let mut earlier = Counts::new(risks.len());
    for tied in ties() {
        for &(_, place) in tied {
            right[place] += earlier.all - earlier.below(ranks[place]);
            pairs[place] += earlier.all;
        }
        tied.iter().filter(|end| end.0 > 0.0).for_each(|&(_, place)| earlier.add(ranks[place]));
    }
    let twice_all: f64 = pairs.iter().sum();
    let value = right.iter().sum::<f64>() / twice_all;
    let (events, rows) = (earlier.all, risks.len() as f64);
    if events < FEWEST_EVENTS as f64 {
        return Estimate { value, ..Estimate::NONE };
    }
    let variance =
        sample.variance(right.iter().zip(&pairs).map(|(right, pairs)| 2.0 * (right - value * pairs) / twice_all));
    // The rarer the events are, the more it is an AUC, and needs the same least variance.
    chance(sample, value, variance.max(usual_variance(value, events, rows) * (1.0 - events / rows)))
}
