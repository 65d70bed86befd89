//! Which part of a model answers.

use crate::support::{Folder, assert_mentions, site_csv};

const QUICK: &str = "--target y --width 8 --epochs 5";

/// The cell `mean:north` of one query.
fn mean_of_north(folder: &Folder, models: &str) -> String {
    folder.write("query.csv", "a,b,colour\n0.3,0.1,red\n");
    let printed = folder.run(&format!("predict query.csv --explain {models}")).stdout;
    let [names, cells] = [0, 1].map(|line| printed.lines().nth(line).unwrap().split(','));
    names.zip(cells).find(|(name, _)| *name == "mean:north").unwrap().1.to_owned()
}

#[test]
fn a_lone_model_answers_with_its_private_part_and_several_with_their_shared_parts() {
    let folder = Folder::new();
    folder.write("north.csv", site_csv(80, 0.0));
    folder.write("south.csv", site_csv(80, 0.5));
    assert_mentions(&folder.run(&format!("train north.csv --out north.model {QUICK}")).stdout, &["protected part"]);
    let printed = folder.run(&format!("train north.csv --out exact.model --share exact {QUICK}"));
    assert_mentions(&printed.stdout, &["its rows can be recovered"]);
    folder.run(&format!("train south.csv --out south.model {QUICK}"));

    let private = mean_of_north(&folder, "--model north.model");
    assert_eq!(mean_of_north(&folder, "--model exact.model --model south.model"), private);
    assert_ne!(mean_of_north(&folder, "--model north.model --model south.model"), private);

    let shared = confero_model::Model::load(&folder.path("north.model")).unwrap().shared().unwrap();
    folder.run(&format!("learn south.csv --model north.model --out learned.model --budget 100 {QUICK}"));
    let learned = confero_model::Model::load(&folder.path("learned.model")).unwrap();
    assert_eq!(learned.lineage().unwrap().teachers[0].model, shared.profile().hash);
    let both = folder.run("predict query.csv --model south.model --model learned.model --explain").stdout;
    assert_mentions(&both, &["mean:south,", "mean:south (learned)"]);
}

#[test]
fn too_few_persons_give_a_model_for_own_use_alone() {
    let folder = Folder::new();
    folder.write("north.csv", site_csv(20, 0.0));
    let train = format!("train north.csv --out north.model {QUICK}");
    assert_mentions(&folder.run(&format!("{train} --fewest-persons 25")).stdout, &["cannot be shared", "25"]);
    assert!(mean_of_north(&folder, "--model north.model").parse::<f64>().unwrap().is_finite());
    assert_mentions(&folder.refused(&format!("{train} --fewest-persons 4")), &["5 or more"]);
    assert_mentions(&folder.refused(&format!("{train} --fewest-persons 9 --share exact")), &["protects nobody"]);
}
