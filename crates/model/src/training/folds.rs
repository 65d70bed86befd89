//! Drafts that have not seen some of a site's rows, without training a network again.

use std::sync::Arc;

use confero_split::Fold;

use super::Draft;
use crate::{ensemble::Ensemble, recipes::Judged, smoothing::Smooth};

impl Draft<'_> {
    /// One for each network that was judged.
    pub fn folds(&self) -> impl Iterator<Item = &Fold> {
        self.folds.iter().map(|judged| &judged.fold)
    }

    /// A draft of the rows that one of two or more folds fits on: that fold's network and trees, and a new smooth fit.
    /// The other folds' held-out rows choose its mix and calibrate it. The fold's own have had a say only in the few
    /// choices that all folds make together: the encodings, when to stop, and the trees' share.
    pub fn of_fold(&self, position: usize) -> Self {
        let Judged { member, fold, trees } = &self.folds[position];
        let mut ensemble = Ensemble::new(vec![member.clone()], &self.settings);
        ensemble.trees = trees.clone();
        let mut rows = fold.fit.clone();
        rows.sort_unstable();
        Self {
            name: self.name.clone(),
            data: Arc::clone(&self.data),
            settings: self.settings,
            steps: 0,
            population: Arc::clone(&self.population),
            ensemble,
            folds: Vec::new(),
            held_out: self.held_out.without(position),
            smooth: self.smooth.as_ref().map(|_| Smooth::fit(&self.data, &rows, &self.settings, None)),
            rows,
            warnings: Vec::new(),
        }
    }
}
