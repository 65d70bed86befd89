//! `confero evaluate --json`, as docs/evaluating.md describes it. A key may be added, and none may go or change its
//! meaning.

use confero_learn::{Finding, Gain};
use confero_notice::Wording;
use confero_task::{Measure, TargetKind, Task};
use confero_trial::Terms;
use confero_units::Doubt;
use serde_json::{Value, json};

use crate::{approach::Approach, comparisons::Comparison, evaluation::Evaluation, measurements::Performance};

impl Evaluation {
    /// Indented, and with a line break at the end.
    pub fn json(&self, wording: Wording) -> String {
        let Self { measured, verdict, warnings } = self;
        let scope = &measured.scope;
        let fused = measured.comparisons.of(Approach::fused(), Approach::OWN_SITE);
        let mut document = json!({
            "version": 1,
            "target": scope.target,
            "task": scope.task(),
            "group": scope.framing.group(),
            "time": scope.framing.time(),
            "seeds": scope.seeds,
            "level": scope.level,
            "share": scope.protection.name(),
            "fewest_persons": scope.protection.fewest_persons(),
        "epsilon": scope.protection.guarantee().map(|guarantee| guarantee.epsilon),
        "delta": scope.protection.guarantee().map(|guarantee| guarantee.delta),
        "event": scope.framing.event(),
            "helps": fused.overall.is_clear() && scope.outlier.is_none(),
            "helps_members": verdict.members.answer.starts_with("Yes"),
            "helps_clients": verdict.clients.answer.starts_with("Yes"),
            "verdict": ([verdict.members.lines(), verdict.clients.lines()].concat()),
            "sites": scope.sites,
            "skipped": scope.skipped,
            "approaches": Value::from_iter(measured.approaches.iter().map(|found| approach(found, scope.task()))),
            "chosen": measured.chosen,
            "unfamiliar": measured.unfamiliar,
            "warnings": Value::from_iter(warnings.iter().map(|notice| notice.worded(wording))),
            "comparisons": Value::from_iter(measured.comparisons.0.iter().map(comparison)),
            "outlier_row": scope.outlier.map(|outlier| outlier.row + 1),
            "unit_doubts": Value::from_iter(scope.doubts.iter().map(unit_doubt)),
            "plots": { "weights": measured.weights, "errors_by_uncertainty": measured.errors_by_uncertainty },
        });
        if scope.task().kind() == TargetKind::Category {
            document["classes"] = json!(scope.outcome.labels);
        }
        format!("{document:#}\n")
    }
}

fn approach(found: &Performance, task: Task) -> Value {
    let terms = Terms::of(task);
    let at_sites = |measure: Measure| found.sites.iter().map(|site| site.get(measure.key)).collect::<Option<Vec<_>>>();
    // The keys of numbers are there for every task, as `null` where they do not apply.
    let mut object = json!({
        "name": found.approach.name(),
        "mae": null,
        "rmse": null,
        "site_mae": at_sites(Measure::MAE),
        "site_rmse": null,
        "coverage": found.intervals.map(|intervals| intervals.coverage),
        "width": null,
        "unbounded": found.intervals.filter(|_| terms.can_be_unbounded).map(|intervals| intervals.unbounded),
        "bytes": found.traffic,
    });
    for measure in task.measures() {
        object[measure.key] = json!(found.overall.get(measure.key));
    }
    object[format!("site_{}", task.error().key)] = json!(at_sites(task.error()));
    object[terms.size_key] = json!(found.intervals.and_then(|intervals| intervals.width));
    object
}

fn comparison(found: &Comparison) -> Value {
    json!({
        "approach": found.approach.name(),
        "base": found.base.name(),
        "overall": gain(&found.overall),
        "sites": Value::from_iter(found.sites.iter().map(gain)),
    })
}

fn gain(gain: &Gain) -> Value {
    let finding = match gain.finding {
        Finding::Helps => "gain",
        Finding::Harms => "loss",
        Finding::NoClearGain if gain.deciding_row.is_some() => "turns-on-row",
        Finding::NoClearGain => "unclear",
    };
    let row = gain.deciding_row.map(|deciding| deciding.row + 1);
    json!({ "gain": gain.estimate, "lower": gain.lower, "upper": gain.upper, "finding": finding, "row": row })
}

fn unit_doubt(doubt: &Doubt) -> Value {
    json!({ "site": doubt.site, "column": doubt.column, "cause": doubt.cause, "factor": doubt.factor })
}
