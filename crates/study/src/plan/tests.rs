use std::{fs, path::PathBuf};

use proptest::{prelude::*, sample::Index, test_runner::RngSeed};

use super::*;

const SMALLEST: &str = "[[dataset]]\nname = 'a'\nfile = 'a.csv'\ntarget = 'y'\nclusters = 2\n";

fn shipped() -> Vec<Text> {
    let folder = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../studies")).unwrap();
    let mut paths: Vec<PathBuf> = folder.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "toml"));
    paths.sort();
    paths.iter().map(|path| Text::read(path).unwrap()).collect()
}

fn parse(content: impl Into<String>) -> Result<Plan, StudyError> {
    Plan::from_text(&Text { path: "plan.toml".into(), content: content.into() })
}

#[test]
fn every_shipped_plan_is_valid() {
    let plans: Vec<Plan> = shipped().iter().map(|text| Plan::from_text(text).unwrap()).collect();
    assert!(plans.iter().any(|plan| plan.thesis_tables && plan.sources.len() == 10 && plan.seeds == 10));
}

#[test]
fn a_mistake_names_its_line_and_its_cause() {
    let (before, after) = (|lines| format!("{lines}\n{SMALLEST}"), |lines| format!("{SMALLEST}{lines}\n"));
    let cases = [
        (before("\nseeds = 0"), 2, "from 1 to 1000"),
        (before("\nseeds = 'ten'"), 2, "expected u64"),
        (before("\nsedes = 1"), 2, "unknown field `sedes`"),
        (before("\nversion = 3"), 2, "up to version 2"),
        (before("\nlevel = nan"), 2, "between 0 and 1"),
        (before("rules = [\n'mean',\n'meen']"), 3, "no rule \"meen\""),
        (before("rules = [\n'mean',\n'mean']"), 3, "twice"),
        (before("\nrules = ['mean@2']"), 2, "no alpha"),
        (before("\nrules = ['d-ens@-1']"), 2, "above 0"),
        (before("\nrules = ['chosen']"), 2, "at least one rule"),
        (before("noises = [\n'dropout',\n'drop']"), 3, "dropconnect"),
        (before("[training]\nbatch = 8\np = 1.5"), 3, "1.5"),
        (before("[training]\nbatch = 8\nrate = 1"), 3, "rate"),
        (before("[training]\nseed = 1"), 2, "`seeds`"),
        (before("[borrow]\nplan = 'absent.toml'"), 2, "absent.toml"),
        (after("site-column = 's'"), 2, "exactly one of"),
        (after("ignore = ['x',\n'Y']"), 7, "is the target"),
        (after("smallest-share = 0.9"), 6, "from 0.0 to 0.5"),
        (after(SMALLEST), 7, "twice"),
        (after("[[variant]]\nname = 'v'\nrows-per-site = 3"), 8, "from 8"),
        (after("[[variant]]\nname = 'v'\nstress = ['rain']"), 8, "far-query"),
        (after("[[variant]]\nname = 'v'\nsingle-pass = true"), 8, "d-ens-norm needs"),
        (after("[[check]]\nclaim = ''\nmeasure = 'mae'\nrule = 'own-site'\nat-most = 1"), 9, "not among"),
        (after("name = 'unclosed"), 6, ""),
    ];
    for (content, line, cause) in cases {
        let message = parse(&content).unwrap_err().to_string();
        assert!(message.starts_with(&format!("plan.toml, line {line}: ")) && message.contains(cause), "{message}");
    }
}

#[test]
fn a_plan_saved_on_windows_reads_the_same() {
    let saved = format!("\u{feff}{}", SMALLEST.replace('\n', "\r\n"));
    assert_eq!(format!("{:?}", parse(saved).unwrap()), format!("{:?}", parse(SMALLEST).unwrap()));
}

#[test]
fn only_narrows_the_kinds_that_it_names() {
    let variants = "[[variant]]\nname = 'V'\n[[variant]]\nname = 'W'\nnoises = ['variational']\n";
    let content = format!("noises = ['dropout', 'gaussian']\n{SMALLEST}{}{variants}", SMALLEST.replace("'a'", "'b'"));
    let select = |only: &str| {
        let selection = Selection { seeds: None, only: only.split(',').map(str::to_owned).collect() };
        parse(&content).unwrap().select(&selection).map(|plan| (plan.sources.len(), plan.arms.len()))
    };
    assert_eq!(["B", "gaussian", "v,a"].map(|only| select(only).unwrap()), [(1, 3), (2, 1), (1, 2)]);
    assert!(matches!(select("w,dropout"), Err(StudyError::NothingSelected)));
    assert!(matches!(select("c"), Err(StudyError::UnknownName { .. })));
}

const ODD_VALUES: [&str; 14] = [
    "0",
    "-1",
    "1e400",
    "nan",
    "-inf",
    "9223372036854775807",
    "0.5",
    "''",
    "'é\"'",
    "[]",
    "[[1], {}]",
    "{}",
    "true",
    "1979-05-27",
];

/// Replaces a line's value, copies a line elsewhere, drops one, or cuts one short.
fn mutate(lines: &mut Vec<String>, (kind, at, choice): (u8, Index, Index)) {
    let (at, other) = (at.index(lines.len()), choice.get(lines).clone());
    let line = &mut lines[at];
    match kind {
        0 | 1 => *line = format!("{}= {}", line.split('=').next().unwrap_or_default(), choice.get(&ODD_VALUES)),
        2 => lines.insert(at, other),
        3 => line.clear(),
        _ => *line = line.chars().take(choice.index(line.len() + 1)).collect(),
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_mutated_plan_is_valid_or_refused_at_one_of_its_lines(
        plan: Index,
        mutations in proptest::collection::vec((0..5_u8, any::<Index>(), any::<Index>()), 1..4),
    ) {
        let plans = shipped();
        let Text { path, content } = plan.get(&plans);
        let mut lines: Vec<String> = content.lines().filter(|line| !line.starts_with('#')).map(str::to_owned).collect();
        lines.retain(|line| !line.is_empty());
        mutations.into_iter().for_each(|mutation| mutate(&mut lines, mutation));
        match Plan::from_text(&Text { path: path.clone(), content: lines.join("\n") }) {
            Ok(plan) => {
                prop_assert!(!plan.sources.is_empty() && plan.methods.contains(&Method::Oracle));
                prop_assert!(plan.arms.iter().all(|arm| arm.training.check().is_ok()));
            }
            Err(StudyError::Plan { place, cause }) => prop_assert!(place.line <= lines.len() && !cause.is_empty()),
            Err(other) => prop_assert!(false, "no line in: {other}"),
        }
    }
}
