//! Seeded fuzzing of every decoder: a message survives the round trip, and no mutation of it causes a panic.

use std::time::Duration;

use confero_answers::{Abstention, Answers, FarOut, SiteSummary};
use confero_error_model::ErrorScales;
use confero_fusion::{Absence, Findings, Predictions, Share};
use confero_table::{Column, Table};
use confero_task::{Classes, Forecast, Outcome, Region, TargetSummary, Task};
use confero_units::{Doubt, Tally};
use proptest::{collection::vec, option, prelude::*, test_runner::RngSeed};

use crate::{
    Batch, Fused, Invitation, Job, Malformed, Poll, QueryOptions, Question, Reply, Round, Secret, SiteAnswers, Trust,
    frame::Writer,
    mutation::{Mutation, mutations},
};

const ROWS: usize = 3;

fn numbers() -> impl Strategy<Value = Vec<f64>> {
    vec(any::<f64>(), ROWS)
}

fn tables() -> impl Strategy<Value = Table> {
    let cells = || vec(prop_oneof![any::<f64>(), Just(f64::NAN)], ROWS);
    let column = prop_oneof![
        cells().prop_map(Column::Numbers),
        cells().prop_map(Column::Dates),
        vec(option::of(any::<String>()), ROWS).prop_map(|texts| Column::Levels(texts.into_iter().collect())),
    ];
    let name = |(position, column)| (format!("\"é\\{position}"), column);
    vec(column, 0..4).prop_map(move |columns| Table::new(columns.into_iter().enumerate().map(name)).unwrap())
}

fn far_out() -> Vec<FarOut> {
    vec![FarOut { column: "a".into(), rows: vec![0, 2] }]
}

fn outcomes() -> impl Strategy<Value = Result<Answers, Abstention>> {
    let parts = (numbers(), option::of(numbers()), option::of(numbers()), option::of(vec(any::<bool>(), ROWS)));
    let answers = (parts, any::<bool>()).prop_map(|((mean, uncertainty, log_density, familiar), tells)| {
        Ok(Answers { mean, uncertainty, log_density, familiar, far_out: tells.then(far_out), ..Answers::default() })
    });
    prop_oneof![
        4 => answers,
        1 => Just(Err(Abstention::BudgetSpent)),
        1 => vec(any::<String>(), 0..3).prop_map(|names| Err(Abstention::MissingColumns(names))),
    ]
}

fn predictions(outcome: Outcome, forecast: Forecast, weight: Vec<f64>, uncertainty: Option<Vec<f64>>) -> Fused {
    let predictions = Predictions {
        shares: vec![Share { site: "north".into(), weight, uncertainty, alone: forecast.clone() }],
        forecast,
        familiar: vec![true, false, true],
        answered: vec!["north".into()],
        absent: vec![Absence { site: "south".into(), reason: "late".into() }],
        far_out: far_out(),
        findings: findings(),
        ..Predictions::unanswered(outcome, ROWS)
    };
    Fused { predictions, models: vec!["hash".into()] }
}

/// No mutation of `fused` that is accepted may keep its columns from being read.
fn fuzz_fused(fused: &Fused, mutations: &[Vec<Mutation>]) {
    let body = fused.clone().encode();
    assert_eq!(Fused::decode(&body, ROWS).as_ref(), Ok(fused));
    for Fused { predictions, .. } in Mutation::variants(mutations, &body).flat_map(|body| Fused::decode(&body, ROWS)) {
        assert!(predictions.far_out.iter().flat_map(|far| &far.rows).all(|&row| (row as usize) < ROWS));
        let widened = predictions.over(&fused.predictions.outcome).unwrap();
        assert!(widened.table(&widened.sites()).len() >= fused.predictions.table(&[]).len());
    }
}

/// Classes, and `[ROWS, classes]` numbers.
fn class_cells() -> impl Strategy<Value = (Vec<String>, Vec<f64>)> {
    let of_count = |count| (Just((0..count).map(|class| format!("c{class}")).collect()), vec(0.0..1.0, ROWS * count));
    (1..5usize).prop_flat_map(of_count)
}

fn findings() -> Findings {
    let tally = |name: &str| vec![Tally { name: name.into(), rows: 3, above: 2, below: 1 }];
    Findings {
        doubts: vec![Doubt {
            site: "north".into(),
            column: Some("a".into()),
            cause: Default::default(),
            factor: 2.2,
            is_undecided: true,
        }],
        unseen: far_out(),
        column_tallies: tally("a"),
        site_tallies: tally("north"),
        ..Findings::default()
    }
}

fn jobs_in(batch: &[u8]) -> Result<Vec<Job>, Malformed> {
    Batch::decode(batch)?.0.into_iter().map(|(_, job)| Job::decode(job)).collect()
}

fn outcomes_in(body: &[u8]) -> Vec<Result<Result<Answers, Abstention>, Malformed>> {
    Poll::unpack(body).map(|reply| Reply::decode(reply?)?.into_answers(ROWS, 1)).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Default::default() })]

    #[test]
    fn jobs(rows in tables(), id: u64, client: String, mutations in mutations()) {
        let job = Job { id, client, uncompared: vec!["a".into()], rows };
        let batch = Batch(vec![(Duration::from_secs(1), &job.encode())]).encode();
        prop_assert_eq!(jobs_in(&batch), Ok(vec![job]));
        for job in Mutation::variants(&mutations, &batch).flat_map(|batch| jobs_in(&batch)).flatten() {
            prop_assert_eq!(Job::decode(&job.encode()), Ok(job));
        }
    }

    #[test]
    fn replies(outcome in outcomes(), mutations in mutations()) {
        let unseen = Some(far_out());
        let scales = |mean: &[f64]| ErrorScales { below: mean.to_vec(), above: vec![2.0; ROWS], own_share: vec![0.5; ROWS] };
        let outcome = outcome.map(|answers| {
            let is_told = answers.familiar.is_some();
            Answers { unseen, error_scales: is_told.then(|| scales(&answers.mean)), ..answers }
        });
        let body = Poll::pack([Reply::encode(7, "hash", outcome.clone()).as_slice()]);
        prop_assert_eq!(outcomes_in(&body), [Ok(outcome)]);
        for answers in Mutation::variants(&mutations, &body).flat_map(|body| outcomes_in(&body)).flatten().flatten() {
            prop_assert_eq!(answers.mean.len(), ROWS);
        }
    }

    #[test]
    fn questions(rows in tables(), quorum: Option<usize>, deadline: Option<f64>, mutations in mutations()) {
        let question = Question { rows, options: QueryOptions { quorum, deadline, ..Default::default() }, skip: vec![] };
        let body = question.encode();
        prop_assert_eq!(Question::decode(&body), Ok(question));
        for question in Mutation::variants(&mutations, &body).flat_map(|body| Question::decode(&body)) {
            let deadline = question.options.check().ok().and_then(|(_, deadline)| deadline);
            prop_assert!(deadline.is_none_or(|deadline| deadline <= crate::limit::DEADLINE));
        }
    }

    #[test]
    fn fused_numbers(mean in numbers(), lower in numbers(), u in option::of(numbers()), mutations in mutations()) {
        let region = Region::Intervals { lower, upper: vec![f64::INFINITY; ROWS] };
        let outcome = Outcome { task: Task::Regression, labels: Vec::new() };
        let mut fused = predictions(outcome, Forecast { width: 1, mean, region }, vec![1.0; ROWS], u);
        fuzz_fused(&fused, &mutations);
        fused.predictions.shares[0].alone.region = Region::Unstated;
        prop_assert_eq!(Fused::decode(&fused.encode(), ROWS), Err(Malformed("its predictions do not fit its task")));
    }

    #[test]
    fn fused_classes((names, cells) in class_cells(), weight in numbers(), mutations in mutations()) {
        let region = Region::Sets(cells.iter().map(|&cell| cell > 0.5).collect());
        let forecast = Forecast { width: names.len(), mean: cells, region };
        let mut fused = predictions(Outcome { task: Task::Classification, labels: names }, forecast, weight, None);
        fuzz_fused(&fused, &mutations);
        fused.predictions.outcome.labels[0].push('|');
        prop_assert_eq!(Fused::decode(&fused.encode(), ROWS), Err(Malformed("its labels do not fit its task")));
    }

    #[test]
    fn rounds((names, mean) in class_cells(), u in option::of(numbers()), density in option::of(numbers()), mutations in mutations()) {
        let answers = Answers { mean: mean.clone(), ..Answers::default() };
        let reply = Reply::encode(7, "hash", Ok(answers.clone()));
        let read = |width| Reply::decode(&reply)?.into_answers(ROWS, width);
        prop_assert_eq!(read(names.len()), Ok(Ok(answers)));
        prop_assert!(read(names.len() + 1).is_err());

        let summary = TargetSummary::Classification(Classes { counts: vec![4; names.len()], names });
        let (name, model, protection) = ("north".into(), "hash".into(), Default::default());
        let site = SiteSummary { name, rows: 40, model, protection, source: None, summary, validation_mse: 0.1 + 0.2 };
        let answers = vec![SiteAnswers { site, mean, uncertainty: u, log_density: density, unseen: Some(far_out()) }];
        let round = Round { answers, absent: vec![Absence { site: "south".into(), reason: "late".into() }] };
        let body = round.clone().encode();
        prop_assert_eq!(Round::decode(&body, ROWS), Ok(round));
        for found in Mutation::variants(&mutations, &body).flat_map(|body| Round::decode(&body, ROWS)) {
            let is_whole = |answers: &SiteAnswers| answers.mean.len() == ROWS * answers.site.summary.width();
            prop_assert!(found.answers.iter().all(is_whole));
        }
    }

    #[test]
    fn invitations(secret: String, mutations in mutations()) {
        let url = "https://hub.example.org/path".parse().unwrap();
        let invitation = Invitation { url, trust: Trust::Only("pem".into()), secret: Secret::new(&secret) };
        let text = invitation.encode();
        prop_assert_eq!(text.parse().ok(), Some(invitation));
        for text in Mutation::variants(&mutations, text.as_bytes()) {
            let url = String::from_utf8_lossy(&text).parse().map(|invitation: Invitation| invitation.url);
            prop_assert!(!url.is_ok_and(|url| url.is_plain()));
        }
    }
}

#[test]
fn second_readings_travel() {
    let column = |value| Table::new([("crp", Column::Numbers(vec![value]))]).unwrap();
    let rows = column(f64::NAN).with_second_readings(column(10.0)).unwrap();
    let job = Job { id: 1, client: "analyst".into(), uncompared: Vec::new(), rows }.encode();
    assert_eq!(Job::decode(&job).unwrap().rows.second_readings(), column(10.0));
}

/// Few bytes that promise much work, which mutation is unlikely to hit on.
#[test]
fn small_messages_cannot_claim_large_tables() {
    let decode = |head: serde_json::Value, codes: &[u32]| {
        let mut writer = Writer::default();
        writer.json(&());
        writer.json(&head);
        writer.codes(codes);
        crate::table::decode::<()>(&writer.finish()).unwrap_err().0
    };
    assert!(decode(serde_json::json!({"rows": u64::MAX, "columns": []}), &[]).contains("more cells"));
    let long_level = serde_json::json!({"rows": 200, "columns": [["a", {"levels": ["x".repeat(1 << 20)]}]]});
    assert!(decode(long_level, &[0; 200]).contains("128 MiB"));
}
