use confero_model::{Model, Recipe, TrainOptions, Training, unwatched};
use confero_table::Column;
use confero_task::FEWEST_ROWS;

use crate::{ask, levels, quick, table, train, with};

fn each_recipe() -> [TrainOptions; 2] {
    ["default", "thesis"]
        .map(|name| name.parse::<Recipe>().unwrap())
        .map(|recipe| TrainOptions { recipe: Some(recipe), ..quick() })
}

#[test]
fn the_fewest_rows_allowed_are_enough() {
    for options in each_recipe() {
        assert_eq!(ask(&train(&table(FEWEST_ROWS, 0), options), &table(5, 1)).mean.len(), 5);
    }
}

#[test]
fn a_constant_target_is_predicted() {
    for options in each_recipe() {
        let model = train(&with(&table(50, 0), "y", Column::Numbers(vec![0.3; 50])), options);
        assert!(ask(&model, &table(5, 1)).mean.iter().all(|mean| (mean - 0.3).abs() < 1e-8));
    }
}

#[test]
fn constant_and_empty_columns_give_no_input_but_tell_sites_apart() {
    let rows = table(100, 0).filter_columns(|name| name == "y");
    let rows =
        with(&with(&rows, "height", Column::Numbers(vec![12.5; 100])), "snow", Column::Numbers(vec![f64::NAN; 100]));
    let queries = with(&rows.take(0..3), "height", Column::Numbers(vec![12.5, 40.0, 12.5]));
    let queries = with(&queries, "snow", levels(["", "", "deep"]));
    for options in each_recipe() {
        let answers = ask(&train(&rows, options), &queries);
        assert_eq!(answers.mean, [answers.mean[0]; 3]);
        let density = answers.log_density.unwrap();
        assert!(density[1] < density[0] - 5.0 && density[2] < density[0] - 5.0);
    }
}

#[test]
fn a_query_far_away_is_unfamiliar_and_named() {
    let queries = with(&table(3, 1), "a", Column::Numbers(vec![0.1, 1e6, -f64::MAX]));
    for options in each_recipe() {
        let answers = ask(&train(&table(200, 0), options), &queries);
        assert_eq!(answers.familiar.unwrap(), [true, false, false]);
        assert_eq!(answers.far_out.unwrap(), [confero_answers::FarOut { column: "a".into(), rows: vec![1, 2] }]);
    }
}

#[test]
fn a_column_whose_numbers_cannot_be_squared_is_refused() {
    let rows = table(100, 0);
    let settings = &quick().check().unwrap();
    for (unit, size) in [(1e120, "too large"), (1e-200, "too small")] {
        let scaled = rows.get("b").unwrap().numbers().iter().map(|b| b * unit).collect();
        let table = &with(&rows, "b", Column::Numbers(scaled));
        let training = Training {
            name: "site",
            table,
            target: "y",
            framing: &confero_task::Framing::NONE,
            settings,
            protection: confero_answers::Protection::Exact,
            validation: None,
            progress: &unwatched,
        };
        let message = Model::train(training).unwrap_err().to_string();
        assert!(message.contains("column \"b\"") && message.contains(size), "{message}");
    }
}
