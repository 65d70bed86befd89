//! Which fields of answers and predictions hold values per row, and so travel as binary sections.

use confero_answers::Answers;
use confero_fusion::Predictions;
use confero_task::{Forecast, Region};

use crate::frame::Arrays;

/// `width` is that of the site's summary.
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
    let width = predictions.outcome.width();
    let mut arrays = Arrays::default();
    add_forecast(&mut arrays, &mut predictions.forecast, width);
    arrays.flags(1, [&mut predictions.familiar]);
    for share in &mut predictions.shares {
        arrays.numbers(1, [&mut share.weight].into_iter().chain(&mut share.uncertainty));
        add_forecast(&mut arrays, &mut share.alone, width);
    }
    arrays
}

fn add_forecast<'a>(arrays: &mut Arrays<'a>, forecast: &'a mut Forecast, width: usize) {
    arrays.numbers(width, [&mut forecast.mean]);
    match &mut forecast.region {
        Region::Unstated => {}
        Region::Intervals { lower, upper } | Region::Bands { lower, upper } => arrays.numbers(width, [lower, upper]),
        Region::Sets(in_set) => arrays.flags(width, [in_set]),
    }
}
