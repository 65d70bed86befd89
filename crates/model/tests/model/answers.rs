use confero_answers::Answerer;
use confero_model::{Model, Noise, Recipe, TrainOptions};
use confero_table::{Column, Table};

use crate::{ask, levels, quick, table, train, with};

#[test]
fn a_row_gets_the_same_bits_alone_on_any_threads_and_after_a_reload() {
    let gappy =
        Column::Numbers((0..300).map(|row| if row % 7 == 0 { f64::NAN } else { f64::from(row) / 300.0 }).collect());
    let queries = with(&table(300, 1), "b", gappy);
    for (noise, recipe) in Noise::ALL.iter().copied().zip(Recipe::ALL.iter().copied().cycle()) {
        let model = train(&table(200, 0), TrainOptions { noise: Some(noise), recipe: Some(recipe), ..quick() });
        let together = ask(&model, &queries);
        let reloaded = Model::from_bytes(&model.to_bytes(), "bytes").unwrap();
        assert_eq!(reloaded.profile(), model.profile());
        let pool = rayon::ThreadPoolBuilder::new().num_threads(5).build().unwrap();
        assert_eq!(pool.install(|| ask(&reloaded, &queries)), together);
        for row in [0, 1, 150, 299] {
            let alone = ask(&model, &queries.take([row]));
            assert_eq!(alone.mean, [together.mean[row]]);
            assert_eq!(alone.uncertainty, together.uncertainty.as_ref().map(|u| vec![u[row]]));
            assert_eq!(alone.log_density, together.log_density.as_ref().map(|density| vec![density[row]]));
        }
    }
}

#[test]
fn the_order_of_columns_and_levels_changes_nothing() {
    let rows = table(200, 0);
    let mut columns: Vec<_> = rows.columns().map(|(name, column)| (name, column.clone())).collect();
    columns.reverse();
    let model = train(&rows, quick());
    assert!(train(&Table::new(columns).unwrap(), quick()).to_bytes() == model.to_bytes());
    assert_eq!(ask(&model, &rows.take([0, 1])).mean[1], ask(&model, &rows.take([1, 0])).mean[0]);
}

#[test]
fn a_rare_level_answers_as_an_unseen_one_and_is_not_stored() {
    let colours = levels((0..200).map(|row| if row == 7 { "vermilion" } else { ["red", "blue"][row % 2] }));
    let model = train(&with(&table(200, 0), "colour", colours), quick());
    let answers = ask(&model, &with(&table(1, 1).take([0, 0, 0]), "colour", levels(["vermilion", "mauve", "red"])));
    let density = answers.log_density.unwrap();
    assert_eq!((answers.mean[0], density[0]), (answers.mean[1], density[1]));
    assert!(density[1] < density[2] - 2.0);
    assert!(!model.to_bytes().windows(9).any(|window| window == b"vermilion"));
}
