//! Whether a column only names its rows, or their persons.

use std::collections::HashMap;

use confero_statistics::{Ranking, evenly, mean_and_sd};
use confero_table::{Column, FEWEST_GROUPS};

use crate::{
    names::{Identified, Name},
    sample::{Ties, rank_correlation},
    series::could_be_times,
};

/// Fewer values have the shape of identifiers by chance.
const FEWEST_VALUES: usize = 20;
/// Numbered texts and people's names need this many, since wards and districts look the same.
const FEWEST_NUMBERED: usize = 30;
/// No person has a larger share of the rows, where neither a name nor a shape is sure. A category's commonest level
/// does.
const MOST_SHARE: f64 = 0.15;
/// So many of a column's values are looked at, and this share of them must have a shape.
const MOST_VALUES: usize = 2_000;
const LEAST_SHAPED: f64 = 0.85;
/// Whole numbers that would repeat this often by chance, and hardly do, were dealt out.
const LEAST_EXPECTED_REPEATS: f64 = 7.0;
/// A rank correlation with the target counts from this many standard errors.
const RELATED: f64 = 3.5;
/// From here on every f64 is whole, whatever it measures.
const ALWAYS_WHOLE: f64 = (1_u64 << 52) as f64;

/// Whom the column identifies, if it is an identifier. `scores` are those of the rows' targets.
pub(crate) fn identified(name: &Name, column: &Column, ties: &Ties, scores: &[f64]) -> Option<Identified> {
    let is_whole = |value: &f64| value.is_nan() || value.fract() == 0.0;
    match column {
        Column::Numbers(values) if values.iter().all(is_whole) => {}
        Column::Levels(_) => {}
        Column::Numbers(_) | Column::Dates(_) => return None,
    }
    let by_name = name.identified().filter(|&whom| fits_name(whom, column, ties));
    by_name.or_else(|| has_shape(name, column, ties, scores).then_some(Identified::Anything))
}

/// Whether a column's numbers are whole, and nearly fill their range.
pub(crate) fn is_numbering(column: &Column, values: usize) -> bool {
    let ranking = Ranking::of(column.numbers().iter().copied());
    let sorted = without_strays(ranking.values());
    let [lowest, .., highest] = *sorted else { return false };
    sorted.iter().all(|value| value.fract() == 0.0) && values >= FEWEST_GROUPS && highest - lowest < 1.2 * values as f64
}

fn fits_name(whom: Identified, column: &Column, ties: &Ties) -> bool {
    let values = ties.values();
    let holds_words =
        matches!(column, Column::Levels(levels) if !most(levels.texts(), |text| longest_digits(text) > 0));
    match whom {
        Identified::NumberedSubject => values > 1,
        _ if values < FEWEST_GROUPS => false,
        // A school has subjects too.
        Identified::Subject | Identified::Record => !holds_words || ties.are_many_and_small(),
        Identified::Holder => ties.are_many_and_small() || values >= FEWEST_VALUES && !holds_words,
        Identified::Anything => are_scattered(ties),
    }
}

/// Many values, none of them common.
fn are_scattered(ties: &Ties) -> bool {
    let largest = ties.sizes.iter().copied().max().unwrap_or(0);
    ties.values() >= FEWEST_GROUPS && ties.are_many_and_small() && f64::from(largest) <= MOST_SHARE * ties.rows() as f64
}

fn has_shape(name: &Name, column: &Column, ties: &Ties, scores: &[f64]) -> bool {
    let hardly_repeats = ties.values() >= FEWEST_VALUES && 10 * ties.repeats() <= ties.rows();
    // Many persons share a postcode, which is then a category.
    let may_repeat = are_scattered(ties) && !name.is_place() && !name.mentions_time();
    match column {
        Column::Levels(levels) => {
            let texts = &evenly(&levels.texts().iter().map(String::as_str).collect::<Vec<_>>(), MOST_VALUES);
            let are_addresses = most(texts, |text| is_email(text) || is_uuid(text));
            let are_numbered = texts.len() >= FEWEST_NUMBERED && (share_a_prefix(texts) || most(texts, is_full_name));
            let have_record_numbers = most(texts, |text| longest_digits(text) >= 5 || has_padded_number(text));
            hardly_repeats || are_addresses || may_repeat && (are_numbered || have_record_numbers)
        }
        Column::Numbers(values) if hardly_repeats || may_repeat => {
            !name.mentions_time() && !could_be_times(values) && are_record_numbers(name, values, ties, scores)
        }
        Column::Numbers(_) | Column::Dates(_) => false,
    }
}

/// Whole numbers that were dealt out in turn, or drawn at random. A measurement repeats by chance, has a bell or a
/// tail, and as a rule has to do with the target.
fn are_record_numbers(name: &Name, values: &[f64], ties: &Ties, scores: &[f64]) -> bool {
    let first_rows = ties.first_rows();
    let ranking = Ranking::of(first_rows.iter().map(|&row| values[row]));
    let sorted = without_strays(ranking.values());
    let [lowest, .., highest] = *sorted else { return false };
    if lowest < 0.0 || highest >= ALWAYS_WHOLE || sorted.len() < FEWEST_GROUPS {
        return false;
    }
    let pairs = evenly(&first_rows, MOST_VALUES).into_iter().map(|row| (values[row], scores[row]));
    let is_related = rank_correlation(pairs.clone()).abs() * (pairs.len() as f64).sqrt() >= RELATED;
    let rows = (sorted.len() + ties.repeats()) as f64;
    let expected_repeats = (rows * rows / 2.0 / (highest - lowest + 1.0)).min(rows / 2.0);
    if expected_repeats >= LEAST_EXPECTED_REPEATS && 10.0 * ties.repeats() as f64 <= expected_repeats.max(10.0) {
        // A row number follows the target in a sorted file. A simulation's grid is meant to.
        return !(is_related && name.is_anonymous());
    }
    // A table that is sorted by a measure has few rows at its ends.
    let is_even = ties.values() >= FEWEST_NUMBERED && ties.effective_values() >= 0.7 * ties.values() as f64;
    let is_in_turn = is_even && values.is_sorted() && highest - lowest < 1.2 * ties.values() as f64;
    if is_in_turn && !is_related && !name.is_personal() && !name.is_anonymous() {
        return true;
    }
    let median = sorted[sorted.len() / 2];
    let digits = |value: f64| value.max(1.0).log10().floor();
    // A tenth of random digits start with a zero, and so are shorter.
    let of_one_length = sorted.iter().filter(|&&value| digits(value) == digits(highest)).count();
    let has_one_length =
        of_one_length == sorted.len() || lowest < highest / 9.0 && 4 * of_one_length >= 3 * sorted.len();
    let is_long = median >= 1e4 && has_one_length && !most(sorted, |value| value % 10.0 == 0.0);
    let rises = ties.repeats() == 0 && first_rows.is_sorted_by_key(|&row| values[row]);
    !is_related && (is_long && median >= 1e8 || (is_long || rises) && is_flat(sorted))
}

/// `sorted` without the few values that lie far from the rest, such as a test patient's 999999.
fn without_strays(sorted: &[f64]) -> &[f64] {
    let outer = sorted.len().div_ceil(20).min(sorted.len().saturating_sub(1) / 2);
    let Some((low, high)) = sorted.get(outer).zip(sorted.iter().rev().nth(outer)) else { return sorted };
    let reach = high - low;
    &sorted[sorted.partition_point(|&it| it < low - reach)..sorted.partition_point(|&it| it <= high + reach)]
}

/// Whether a uniform distribution fits, and is likelier than a normal and a log-normal one.
fn is_flat(sorted: &[f64]) -> bool {
    /// The entropy of a normal distribution is the log of this many standard deviations.
    const NORMAL_WIDTH: f64 = 4.133;
    /// As the log of a likelihood ratio. Values that fill all numbers of their length need less.
    const LEAST_EVIDENCE: f64 = 2.0;
    let (count, lowest, highest) = (sorted.len() as f64, sorted[0], sorted[sorted.len() - 1]);
    let uniform_width = (highest - lowest) * (count + 1.0) / (count - 1.0);
    let (log_centre, log_sd) = mean_and_sd(sorted.iter().map(|value| value.ln_1p()));
    let bell_width = NORMAL_WIDTH * mean_and_sd(sorted.iter().copied()).1.min(log_sd * log_centre.exp());
    let fills_its_length = highest - lowest >= 0.7 * 10f64.powf(highest.log10().floor() + 1.0);
    let least_evidence = if fills_its_length { -LEAST_EVIDENCE } else { LEAST_EVIDENCE };
    // Kolmogorov's test, since two heaps are no bell either.
    let misfit =
        |(rank, value): (usize, &f64)| ((value - lowest) / (highest - lowest) - rank as f64 / (count - 1.0)).abs();
    let fits = sorted.iter().enumerate().map(misfit).all(|misfit| misfit <= 2.0 / count.sqrt() + 0.02);
    fits && count * (bell_width / uniform_width).ln() >= least_evidence
}

fn most<T>(items: &[T], has_shape: impl Fn(&T) -> bool) -> bool {
    !items.is_empty() && items.iter().filter(|item| has_shape(item)).count() as f64 >= LEAST_SHAPED * items.len() as f64
}

fn digit_runs(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_ascii_digit())
}

fn longest_digits(text: &str) -> usize {
    digit_runs(text).map(str::len).max().unwrap_or(0)
}

/// As in `P007`.
fn has_padded_number(text: &str) -> bool {
    !text.contains('.') && digit_runs(text).any(|digits| digits.len() >= 3 && digits.starts_with('0'))
}

/// Whether most are one word and then a number, as in `p17`.
fn share_a_prefix(texts: &[&str]) -> bool {
    let prefix = |text: &str| text.trim_end_matches(|character: char| character.is_ascii_digit()).to_lowercase();
    let mut counts: HashMap<String, usize> = HashMap::new();
    texts.iter().for_each(|text| *counts.entry(prefix(text)).or_default() += 1);
    counts.iter().any(|(prefix, &count)| !prefix.is_empty() && count as f64 >= LEAST_SHAPED * texts.len() as f64)
}

fn is_email(text: &str) -> bool {
    text.split_once('@').is_some_and(|(user, host)| !user.is_empty() && host.contains('.') && !text.contains(' '))
}

/// Or a hash.
fn is_uuid(text: &str) -> bool {
    let digits = text.trim_matches(['{', '}']).replace('-', "");
    digits.len() >= 16 && digits.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// As in `Ada Lovelace` and `Lovelace, Ada`.
fn is_full_name(text: &&str) -> bool {
    let words: Vec<&str> = text.split([' ', ',']).filter(|word| !word.is_empty()).collect();
    let is_name = |word: &&str| word.starts_with(char::is_uppercase) && longest_digits(word) == 0;
    (2..=3).contains(&words.len()) && words.iter().all(is_name)
}
