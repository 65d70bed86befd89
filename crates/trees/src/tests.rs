use confero_net::{Head, Inputs, Key, Matrix};
use rand::RngExt;

use crate::{Booster, Edges, Examples, Forest, Growth, Question};

const ROWS: usize = 1_200;

/// `[ROWS, 3]`: two uniform inputs, and one that is 0 in nine rows of ten.
fn values() -> Vec<f32> {
    let mut rng = Key::new(1).rng();
    (0..ROWS).flat_map(|row| [rng.random(), rng.random(), if row % 10 == 0 { rng.random() } else { 0.0 }]).collect()
}

/// Grows on the first 900 rows. Returns the forest, and the booster's outputs for the others.
fn grown(head: Head, targets: &[f32], trees: usize) -> (Forest, Vec<f32>) {
    let (inputs, rows) = (Matrix::new(3, values()), Vec::from_iter(0..ROWS));
    let (fit, held_out) = rows.split_at(900);
    let examples = Examples { head, inputs: &inputs, edges: &Edges::new(&inputs, fit), targets, start: 0.25 };
    let mut booster = Booster::new(examples, Growth { fit, held_out, rate: 0.3, key: Key::new(2) });
    (0..trees).for_each(|_| booster.grow(&[]));
    (booster.forest(trees), booster.held_out_outputs().to_vec())
}

#[test]
fn trees_learn_a_corner_and_answer_as_they_were_judged() {
    let targets: Vec<f32> = values().chunks(3).map(|row| f32::from(row[0] > 0.3 && row[1] < 0.6)).collect();
    // A constant has a squared error of 0.24, and a log loss of 0.68.
    for (head, most_loss) in [(Head::NUMBER, 0.015), (Head::Classes(2), 0.05)] {
        let (forest, judged) = grown(head, &targets, 60);
        let outputs = forest.predict(&Matrix::new(3, values()), &Vec::from_iter(900..ROWS));
        assert!(outputs.iter().zip(&judged).all(|(output, judged)| (output - judged).abs() < 1e-4));
        let losses = outputs.iter().zip(&targets[900..]).map(|(&output, &target)| head.loss(&[output], &[target]));
        let loss = losses.sum::<f64>() / 300.0;
        assert!(loss < most_loss, "{head:?}: {loss}");
    }
}

#[test]
fn a_deeper_tree_starts_with_the_questions_that_it_is_given() {
    let targets: Vec<f32> = values().chunks(3).map(|row| row[0] * row[1] + row[2]).collect();
    let (inputs, rows) = (Matrix::new(3, values()), Vec::from_iter(0..ROWS));
    let edges = &Edges::new(&inputs, &rows);
    let examples = Examples { head: Head::NUMBER, inputs: &inputs, edges, targets: &targets, start: 0.0 };
    let tree = |fit: &[usize], given: &[Question]| {
        let mut booster = Booster::new(examples, Growth { fit, held_out: &[], rate: 0.3, key: Key::new(2) });
        booster.grow(given);
        booster.forest(1)
    };
    let shallow = tree(&rows[..100], &[]);
    let deep = tree(&rows, shallow.questions());
    assert_eq!((shallow.depth(), deep.depth()), (3, 6));
    assert_eq!(&deep.questions()[..3], shallow.questions());
    assert_ne!(&tree(&rows, &[]).questions()[..3], shallow.questions());
}

#[test]
fn a_forest_is_the_sum_of_the_leaves_that_a_row_reaches() {
    let targets: Vec<f32> = values().chunks(3).map(|row| row[0] * row[1] + row[2]).collect();
    let (forest, _) = grown(Head::NUMBER, &targets, 7);
    let plain = |row: &[f32]| {
        let bit = |question: &Question| usize::from(row[question.input] > question.threshold);
        let leaf = |questions: &[Question]| questions.iter().rev().fold(0, |leaf, question| 2 * leaf + bit(question));
        let trees = forest.questions().chunks(forest.depth()).zip(forest.values().chunks(1 << forest.depth()));
        trees.map(|(questions, values)| values[leaf(questions)]).sum::<f32>()
    };
    let expected: Vec<f32> = values().chunks(3).take(131).map(plain).collect();
    assert_eq!(forest.predict(&Matrix::new(3, values()), &Vec::from_iter(0..131)), expected);
}

#[test]
fn no_leaf_has_a_value_for_fewer_than_three_rows() {
    let targets: Vec<f32> = (0..ROWS).map(|row| if row % 97 == 0 { 50.0 } else { (row as f32).sin() }).collect();
    let (forest, _) = grown(Head::NUMBER, &targets, 20);
    let (depth, mut thin_leaves) = (forest.depth(), 0);
    // The first tree also holds the start.
    for (questions, leaf_values) in forest.questions().chunks(depth).zip(forest.values().chunks(1 << depth)).skip(1) {
        let numbers: Vec<f32> = (0..1 << depth).map(|leaf| leaf as f32).collect();
        let numbering = Forest::from_parts(depth, questions.to_vec(), &mut &numbers[..]).unwrap();
        let reached = numbering.predict(&Matrix::new(3, values()), &Vec::from_iter(0..900));
        for (number, &value) in numbers.iter().zip(leaf_values) {
            if (1..3).contains(&reached.iter().filter(|&leaf| leaf == number).count()) {
                assert_eq!(value, 0.0);
                thin_leaves += 1;
            }
        }
    }
    assert!(thin_leaves > 0);
}

#[test]
fn bins_hold_three_rows_or_more_and_a_common_value_has_its_own() {
    let (inputs, rows) = (Matrix::new(3, values()), Vec::from_iter(0..ROWS));
    let edges = Edges::new(&inputs, &rows);
    let bins = edges.bins(&inputs, &rows);
    let count = |input: usize, bin: usize| bins[input].iter().filter(|&&own| usize::from(own) == bin).count();
    for input in 0..inputs.width() {
        assert!((0..=edges.of_input(input).len()).all(|bin| count(input, bin) >= 3));
    }
    assert_eq!(edges.of_input(0).len(), 255);
    assert_eq!((count(2, 0), edges.of_input(2).len()), (1_080, 40));
}
