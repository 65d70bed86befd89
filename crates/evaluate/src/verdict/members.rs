//! Whether a member gains on its own rows, by learning from the others.

use confero_learn::{Finding, Gain};
use confero_report::Answer;

use super::short::unclear;
use crate::{approach::Approach, measurements::Measurements};

pub(super) fn answer(measured: &Measurements) -> Answer {
    let learned = Approach::Learned;
    let measure = measured.measure();
    let mut reasons = vec![format!(
        "When each site learns from the others, the {measure} is {}, which is {}",
        measured.error(learned),
        measured.against(learned, Approach::OWN_SITE, "with each site on its own")
    )];
    reasons.push(count_sites(measured));
    let losers = measured.name_sites(learned, Gain::is_clear_loss);
    reasons.extend(losers.map(|sites| format!("The {measure} clearly rises at {sites}.")));
    let doubtful = measured.name_sites(learned, |gain| gain.estimate <= -Gain::LEAST && !gain.is_clear_loss());
    reasons.extend(doubtful.map(|sites| format!("The {measure} rises, though not clearly, at {sites}.")));
    reasons.push(format!(
        "The learned models' {measure} is {}",
        measured.against(
            learned,
            Approach::OwnLinear,
            &format!("that of a {} at each site", measured.scope.terms().linear)
        )
    ));
    reasons.push(format!(
        "Sharing parameters (FedAvg, fine-tuned at each site) would give {}, and pooling all rows {}.",
        measured.error(Approach::FedAvgTuned),
        measured.error(Approach::PooledWithSite)
    ));
    Answer::new("members", "Does each member gain on its own rows?", (&in_short(measured), false), reasons)
}

fn in_short(measured: &Measurements) -> String {
    let learned = measured.comparisons.of(Approach::Learned, Approach::OWN_SITE);
    let over_linear = measured.comparisons.of(Approach::Learned, Approach::OwnLinear).overall;
    let some_gain = learned.sites.iter().any(Gain::is_clear);
    let some_lose = learned.sites.iter().any(Gain::is_clear_loss);
    let short = match learned.overall.finding {
        _ if some_gain && some_lose => "Some do, and some lose.",
        Finding::Helps if some_lose => "Together they do, but some lose.",
        Finding::Helps if over_linear.is_clear_loss() => {
            return format!("They would gain more from a {} of their own.", measured.scope.terms().linear);
        }
        Finding::Helps if learned.sites.iter().all(Gain::is_clear) => "Yes.",
        Finding::Helps => "Yes, taken together.",
        Finding::Harms => "No.",
        Finding::NoClearGain => unclear(&learned.overall, measured.scope.draw()),
    };
    short.to_owned()
}

fn count_sites(measured: &Measurements) -> String {
    let sites = &measured.comparisons.of(Approach::Learned, Approach::OWN_SITE).sites;
    let count = |is_counted: fn(&Gain) -> bool| sites.iter().filter(|gain| is_counted(gain)).count();
    let in_words = |count: usize| if count == 0 { "none".to_owned() } else { count.to_string() };
    let mut sentence = format!(
        "It is lower at {} of the {} sites. It is clearly lower at {}, and clearly higher at {}.",
        in_words(count(|gain| gain.estimate > 0.0)),
        sites.len(),
        in_words(count(Gain::is_clear)),
        in_words(count(Gain::is_clear_loss))
    );
    let fragile = count(|gain| gain.deciding_row.is_some());
    if fragile > 0 {
        sentence += &format!(" At {fragile} of the others, the finding turns on one {}.", measured.scope.draw().name());
    }
    sentence
}
