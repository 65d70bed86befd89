//! The errors by which a draft shows slips in its targets.

use std::collections::HashSet;

use confero_statistics::evenly;

use super::Draft;

const ROWS_FOR_SCREENING: usize = 100_000;

impl Draft<'_> {
    /// Some rows, and on each the ensemble's error or the smooth fit's, whichever is smaller. A slip in the target
    /// shows in both, and a weakness of either does not. Where a recipe may leave outlying targets out, rows that no
    /// fold held out are among them, since a slip is hardly fitted.
    pub(super) fn errors_to_screen(&self) -> (Vec<usize>, Vec<f64>) {
        let Self { data, held_out, .. } = self;
        let mut others = Vec::new();
        if self.settings.recipe.guards_means {
            let unseen: HashSet<&usize> = held_out.unseen.rows.iter().collect();
            others = evenly(&self.rows, ROWS_FOR_SCREENING);
            others.retain(|row| !unseen.contains(row));
        }
        let rows = [&held_out.unseen.rows[..], &others].concat();
        let errors = |unseen: &[f64], of_others: &[f64]| data.errors(&rows, &[unseen, of_others].concat());
        let mut least =
            errors(&held_out.unseen.outputs, &self.ensemble.single_pass(&data.columns, &data.cells, &others));
        if let Some(smooth) = &self.smooth {
            let tried = smooth.judge(None, data, held_out);
            let of_others = tried.supplement.outputs(data.table, &data.columns, &data.cells, &others, data.outputs());
            for (least, error) in least.iter_mut().zip(errors(&tried.unseen, &of_others)) {
                *least = if least.abs() < error.abs() { *least } else { error };
            }
        }
        (rows, least)
    }
}
