//! The crate's public types, against the program.

use confero::{Error, Federation, Fusion, Model, Table, Training};

use crate::support::{Folder, assert_mentions, site_csv};

fn quick(site: &str) -> Training {
    Training::new(site, "y")
        .recipe("thesis")
        .noise("gaussian")
        .width(8)
        .learning_rate(0.01)
        .epochs(9)
        .patience(2)
        .seed(3)
}

#[test]
fn models_and_predictions_equal_the_programs() -> Result<(), Error> {
    let (folder, mut models) = (Folder::new(), Vec::new());
    for (site, centre) in [("north", 0.0), ("south", 3.0)] {
        folder.write("site.csv", site_csv(80, centre));
        folder.run(&format!(
            "train site.csv --target y --ignore b --name {site} --out {site}.model --recipe thesis --noise gaussian \
             --width 8 --learning-rate 0.01 --epochs 9 --patience 2 --seed 3"
        ));
        Model::train(&Table::read(folder.path("site.csv"))?.without("b")?, &quick(site))?.save(folder.path("ours"))?;
        assert!(folder.read("ours") == folder.read(&format!("{site}.model")));
        models.push(Model::load(folder.path("ours"))?);
    }
    folder.write("queries.csv", "a,colour\n1.5,red\n");
    let flags = "--rule d-ens --alpha 2 --target-scale 0.5 --level 0.7 --explain";
    let printed = folder.run(&format!("predict queries.csv --model north.model --model south.model {flags}")).stdout;
    let cells: Vec<&str> = printed.lines().nth(1).unwrap().split(',').collect();

    let queries = Table::default().with_levels("Colour", ["red"])?.with_numbers("a", [1.5])?;
    let fusion = Fusion::default().rule("d-ens").alpha(2.0).target_scale(0.5).level(0.7).explain(true);
    let fused = Federation::new(models)?.predict(&queries, &fusion)?;
    let ours = [fused.prediction[0], fused.lower[0], fused.upper[0], fused.shares[0].weight[0]];
    assert_eq!(ours, [0, 1, 2, 5].map(|column| cells[column].parse::<f64>().unwrap()));
    assert_eq!(fused.answered, ["north", "south"]);
    Ok(())
}

#[test]
fn classes_come_with_probabilities_and_sets() -> Result<(), Error> {
    let table = Table::default()
        .with_numbers("a", (0..80).map(f64::from))?
        .with_levels("y", (0..80).map(|row| if row < 40 { "small" } else { "large" }))?;
    let federation = Federation::new([Model::train(&table, &quick("north").epochs(60).patience(0))?])?;
    let fused = federation.predict(&Table::default().with_numbers("a", [0.0, 79.0])?, &Fusion::default())?;
    let classes = fused.classes.unwrap();
    assert_eq!(
        (classes.names, classes.likeliest),
        (vec!["large".into(), "small".into()], vec!["small".into(), "large".into()])
    );
    assert_eq!((fused.prediction, fused.lower), (vec![1.0, 0.0], vec![]));
    assert!(classes.probabilities[0][1] > 0.8 && classes.sets[0].contains(&"small".to_owned()));
    Ok(())
}

#[test]
fn bad_input_is_told_as_such() {
    let table = || Table::default().with_numbers("y", [1.0, 2.0]).unwrap();
    let errors = [
        (table().with_numbers("a", [1.0]).unwrap_err(), "has 1 rows"),
        (table().with_numbers("a", [1.0, f64::INFINITY]).unwrap_err(), "infinite at index 1"),
        (Model::train(&table(), &quick("north")).unwrap_err(), "only 2 rows"),
        (Model::train(&table(), &quick("north").noise("static")).unwrap_err(), "dropconnect"),
        (Federation::new([]).unwrap_err(), "at least one model"),
        (confero::Hub::connect("no address", "token", None).unwrap_err(), "URL"),
    ];
    for (error, cause) in errors {
        assert!(error.is_input());
        assert_mentions(&error.to_string(), &[cause]);
    }
    assert_mentions(&table().with_dates("day", ["2024-03-01", "soon"]).unwrap().warnings()[0], &["soon"]);
}

#[test]
fn a_number_with_a_unit_is_refused_wherever_rows_are_predicted() -> Result<(), Error> {
    let folder = Folder::new();
    folder.write("site.csv", site_csv(80, 0.0));
    let model = Model::train(&Table::read(folder.path("site.csv"))?, &quick("north"))?;
    model.save(folder.path("north.model"))?;
    let federation = Federation::new([model])?;
    // The cell is a stray among numbers in the first file, and makes a column of levels in the second.
    for rows in [site_csv(80, 0.0), site_csv(0, 0.0)] {
        folder.write("rows.csv", rows.clone() + "105 kg,0.5,red,1\n");
        let table = Table::read(folder.path("rows.csv"))?;
        let refusals = [
            federation.predict(&table, &Fusion::default()).unwrap_err().to_string(),
            confero::Validation::default().of_federation(&table, &federation).unwrap_err().to_string(),
            folder.refused("validate rows.csv --model north.model --truth y"),
        ];
        refusals.iter().for_each(|refusal| assert_mentions(refusal, &["\"105 kg\" is no number"]));
        folder.write("rows.csv", rows + "unknown,0.5,red,1\n");
        federation.predict(&Table::read(folder.path("rows.csv"))?, &Fusion::default())?;
    }

    folder.run("train site.csv --target y --missing E42 --width 8 --epochs 2 --out coded.model");
    folder.write("rows.csv", site_csv(80, 0.0) + "E42,0.5,red,1\n,0.5,red,1\n");
    let federation = Federation::new([Model::load(folder.path("coded.model"))?])?;
    let fused = federation.predict(&Table::read(folder.path("rows.csv"))?, &Fusion::default())?;
    assert_eq!(fused.prediction[80], fused.prediction[81]);
    Ok(())
}
