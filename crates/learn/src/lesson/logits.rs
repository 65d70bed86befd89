//! A lesson from the teachers' probabilities, each for its own classes, as logits for the classes of all.

use confero_model::Lesson;
use confero_net::outputs_for;
use confero_task::{ClassAnswers, Classes, Loss, Summary, complete_classes, label_positions};

use crate::{
    consensus::{agreed, agreement_of_many, centre, shift},
    replies::Reply,
};

/// This multiple of a class's share is added to its probability. A site may round, and 0 has no logit.
const FLOOR: f64 = 0.005;

/// `own` are the member's classes. A teacher's intercepts, which its prevalences set, are kept apart
/// from what it says of the rows, so that another prevalence neither counts as straying nor bends the consensus.
pub(super) fn lesson(teachers: &[Reply], own: &Classes) -> Lesson {
    let theirs: Vec<Classes> = teachers.iter().map(|teacher| Classes::of(&*teacher.summary)).collect();
    let all = Classes::union(theirs.iter().chain([own]));
    let mut answers = logits(teachers, &Classes::union(&theirs), &all);
    let outputs = answers[0].len() / teachers[0].answered();
    let intercepts: Vec<Vec<f64>> = answers.iter_mut().map(|answers| centre(answers, outputs)).collect();
    let agreement = agreement_of_many(&answers);
    // A classifier's rows count for little where nearly all have one class.
    let sizes = teachers.iter().map(|teacher| (teacher.rows as f64 * teacher.summary.sd().powi(2)).max(1.0)).collect();
    let loss = Loss::LogLoss { classes: all.width() };
    // A class tells less than a number, so averaging many teachers matters as much as hearing the nearest.
    let mut lesson = agreed(loss, teachers, sizes, &answers, &agreement, |claim, size| claim + size);
    let intercept =
        |output: usize| intercepts.iter().zip(&lesson.weights).map(|(own, weight)| weight * own[output]).sum();
    let common: Vec<f64> = (0..outputs).map(intercept).collect();
    shift(&mut lesson.consensus, &common, 1.0);
    for (departure, own) in lesson.departures.iter_mut().zip(&intercepts) {
        shift(departure, own, 1.0);
        shift(departure, &common, -1.0);
    }
    lesson
}

/// `[teachers][queries, outputs]`. A teacher that lacks a class is given the others' word on it, and a class that all
/// of them lack has its share of the rows.
fn logits(teachers: &[Reply], taught: &Classes, all: &Classes) -> Vec<Vec<f64>> {
    let told: Vec<ClassAnswers<'_, '_>> = teachers.iter().map(class_answers).collect();
    let mut floors = all.shares();
    for position in label_positions(&taught.names, &all.names) {
        floors[position.expect("the union has each class")] *= FLOOR;
    }
    let of_row = |row: &[f64]| {
        let mut floored: Vec<f64> = row.iter().zip(&floors).map(|(probability, floor)| probability + floor).collect();
        // Networks tell a single class from a second that nobody has.
        floored.resize(row.len().max(2), FLOOR);
        outputs_for(&floored).collect::<Vec<_>>()
    };
    let completed = complete_classes(&all.names, &told);
    completed.iter().map(|answers| answers.chunks_exact(all.names.len()).flat_map(of_row).collect()).collect()
}

fn class_answers(teacher: &Reply) -> ClassAnswers<'_, '_> {
    ClassAnswers {
        classes: teacher.summary.labels(),
        rows: teacher.rows,
        probabilities: &teacher.mean,
        log_density: teacher.log_density.as_deref(),
        familiar: None,
    }
}
