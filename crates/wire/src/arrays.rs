//! Which fields of answers and predictions hold values per row, and so travel as binary sections.

use confero_answers::Answers;
use confero_fusion::Predictions;

use crate::frame::Arrays;

/// `width` is [that of the site's profile](confero_answers::Profile::width).
pub(crate) fn of_answers(answers: &mut Answers, width: usize) -> Arrays<'_> {
    let mut arrays = Arrays::default();
    arrays.numbers(width, [&mut answers.mean]);
    arrays.numbers(1, answers.uncertainty.iter_mut().chain(&mut answers.log_density));
    if let Some(scales) = &mut answers.error_scales {
        arrays.numbers(1, [&mut scales.below, &mut scales.above, &mut scales.own_share]);
    }
    arrays.flags(1, &mut answers.familiar);
    arrays
}

pub(crate) fn of_predictions(predictions: &mut Predictions) -> Arrays<'_> {
    let (width, interval_width) = predictions.classes.as_ref().map_or((1, 1), |classes| (classes.names.len(), 0));
    let mut arrays = Arrays::default();
    arrays.numbers(1, [&mut predictions.prediction]);
    arrays.numbers(interval_width, [&mut predictions.lower, &mut predictions.upper]);
    arrays.flags(1, [&mut predictions.familiar]);
    if let Some(classes) = &mut predictions.classes {
        arrays.numbers(width, [&mut classes.probabilities]);
        arrays.flags(width, [&mut classes.in_set]);
    }
    for share in &mut predictions.shares {
        arrays.numbers(1, [&mut share.weight]);
        arrays.numbers(width, [&mut share.mean]);
        arrays.numbers(interval_width, [&mut share.lower, &mut share.upper]);
        arrays.numbers(1, &mut share.uncertainty);
    }
    arrays
}
