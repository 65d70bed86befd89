//! A dictionary that is proposed from one site's table.
//!
//! It is sent round, so it tells of the rows only what a protected model would: bounds come from made-up rows, and
//! nothing in it turns on fewer persons than the site protects.

use confero_answers::FEWEST_PERSONS;
use confero_dictionary::{
    Bound, Category, Dictionary, Field, FieldType, MOST_CATEGORIES, Role, Translation, unit_in_name,
};
use confero_notice::Notice;
use confero_protection::{Persons, Purpose, made_up_rows};
use confero_table::{Column, Levels, SECONDS_PER_DAY, Table, level_key, lists_name};
use confero_task::{FOUND_PERSONS, TargetKind};

use crate::SiteTable;

const MADE_UP_ROWS: usize = 2_000;
/// A column is free text if its common levels cover less of it.
const LEAST_COMMON_SHARE: f64 = 0.6;
/// A bound lies this many times as far from the median as the outermost hundredth of the made-up rows does.
const REACH: f64 = 2.5;
/// Whole numbers that usually lie no further apart are counts or grades.
const WIDEST_COUNT: f64 = 20.0;

pub struct Draft {
    pub dictionary: Dictionary,
    /// The site's own cells that it does not allow. They are for the site alone.
    pub warnings: Vec<Notice>,
}

impl Draft {
    pub fn new(site: &SiteTable) -> Result<Self, Notice> {
        let SiteTable { table, target, framing, .. } = site;
        let features = framing.features(table, target).map_err(|error| Notice::new(error, None))?;
        let is_target = |name: &str| lists_name([target], name);
        let mut told = table.filter_columns(|name| features.get(name).is_some() || is_target(name));
        if let Some(signed_times) = framing.event().and(table.get(target)) {
            told = told
                .with_column(target, Column::Numbers(signed_times.numbers().iter().map(|time| time.abs()).collect()));
        }
        let rows: Vec<usize> = (0..table.rows()).collect();
        let persons = Persons::of_rows(framing.persons(table).as_deref(), &rows);
        let census = Census { persons: &persons, fewest: site.protection.fewest_persons().unwrap_or(FEWEST_PERSONS) };
        let made_up = made_up_rows(&told, &persons, census.fewest, Purpose::Outline, MADE_UP_ROWS, 0);
        let has_classes = framing.task().is_some_and(|task| task.kind() == TargetKind::Category);

        let group = framing.group().filter(|&group| group != FOUND_PERSONS);
        let person = group.map(|name| Field { role: Some(Role::Person), ..Field::new(name, FieldType::String) });
        let mut fields = Vec::from_iter(person);
        for (name, column) in told.columns() {
            // Later rows will pass any bound of a time.
            let range = usual_range(&made_up, name).filter(|_| !framing.is_time(name));
            let mut field = match column {
                _ if is_target(name) && has_classes => census.of_levels(name, &column.levels(), 0.0),
                Column::Levels(levels) => census.of_levels(name, levels, LEAST_COMMON_SHARE),
                Column::Dates(seconds) => census.of_dates(name, seconds),
                Column::Numbers(values) if is_target(name) || framing.is_time(name) => {
                    census.of_amounts(name, values, range)
                }
                Column::Numbers(values) => {
                    census.of_codes(name, values).unwrap_or_else(|| census.of_amounts(name, values, range))
                }
            };
            if is_target(name) {
                let stated = framing.bounds();
                field.minimum = stated.min.map(Bound::inclusive).or(field.minimum);
                field.maximum = stated.max.map(Bound::inclusive).or(field.maximum);
                field.role = Some(Role::Target);
            } else if framing.is_time(name) && !field.has_classes() {
                field.role = Some(Role::Time);
            }
            fields.push(field);
        }
        fields.extend(
            framing.event().map(|name| Field { role: Some(Role::Event), ..Field::new(name, FieldType::Boolean) }),
        );
        let dictionary = Dictionary::new(None, fields)?;
        let mismatches = Translation::plain(dictionary.clone().into()).translate(&told).mismatches;
        let warnings =
            mismatches.iter().map(|it| format!("the draft leaves out what few persons have, as in {it}").into());
        Ok(Self { dictionary, warnings: warnings.collect() })
    }
}

/// Tells what enough persons share.
struct Census<'a> {
    persons: &'a Persons,
    fewest: usize,
}

impl Census<'_> {
    fn is_common(&self, values: &[f64], holds: impl Fn(f64) -> bool) -> bool {
        let rows = (0..values.len()).filter(|&row| !values[row].is_nan() && holds(values[row]));
        self.persons.count_among(rows) >= self.fewest
    }

    /// The levels that enough persons have, and the share of the filled cells that have one. They are sorted, since
    /// their order in the table would tell of its first rows.
    fn common_levels(&self, levels: &Levels) -> (Vec<String>, f64) {
        let mut rows_of = vec![Vec::new(); levels.texts().len()];
        for (row, &code) in levels.codes().iter().enumerate().filter(|(_, code)| **code != Levels::MISSING) {
            rows_of[code as usize].push(row);
        }
        let filled: usize = rows_of.iter().map(Vec::len).sum();
        let is_common = |rows: &Vec<usize>| self.persons.count_among(rows.iter().copied()) >= self.fewest;
        let (mut texts, counts): (Vec<String>, Vec<usize>) = levels
            .texts()
            .iter()
            .zip(&rows_of)
            .filter(|(_, rows)| is_common(rows))
            .map(|(text, rows)| (text.clone(), rows.len()))
            .unzip();
        texts.sort_by_cached_key(|text| (text.parse::<i64>().ok(), text.to_lowercase()));
        (texts, counts.iter().sum::<usize>() as f64 / filled.max(1) as f64)
    }

    fn of_levels(&self, name: &str, levels: &Levels, least_share: f64) -> Field {
        let (texts, share) = self.common_levels(levels);
        // A spelling that the level's key would lose is marked by a quote, and a dictionary cannot tell those apart.
        let can_be_listed =
            |text: &String| !text.starts_with('\'') && text.chars().count() <= 200 && !text.contains(char::is_control);
        let is_listed = share >= least_share && texts.len() <= MOST_CATEGORIES && texts.iter().all(can_be_listed);
        if !is_listed || texts.is_empty() {
            return Field::new(name, FieldType::String);
        }
        let is_whole =
            |text: &String| text.contains(|it: char| it.is_ascii_digit()) && level_key(text).parse::<i64>().is_ok();
        let is_integer = texts.iter().all(|text| is_whole(text) && !text.starts_with("00"));
        let categories =
            texts.iter().map(|text| Category::new(if is_integer { level_key(text) } else { text.clone() }));
        Field {
            categories: categories.collect(),
            ..Field::new(name, if is_integer { FieldType::Integer } else { FieldType::String })
        }
    }

    /// For a column that holds 0 and 1, or 1 and 2.
    fn of_codes(&self, name: &str, values: &[f64]) -> Option<Field> {
        let holds_only = |codes: [f64; 2]| !self.is_common(values, |value| !codes.contains(&value));
        if holds_only([0.0, 1.0]) && self.is_common(values, |_| true) {
            return Some(Field::new(name, FieldType::Boolean));
        }
        let has_both = [1.0, 2.0].iter().all(|&code| self.is_common(values, |value| value == code));
        let categories = ["1", "2"].map(Category::new).into();
        (has_both && holds_only([1.0, 2.0])).then(|| Field { categories, ..Field::new(name, FieldType::Integer) })
    }

    /// Only counts and grades are integers. Another site may well record a whole height or weight more finely.
    fn of_amounts(&self, name: &str, values: &[f64], range: Option<[f64; 3]>) -> Field {
        let is_narrow = range.is_some_and(|[low, _, high]| high - low <= WIDEST_COUNT);
        let is_whole = is_narrow && !self.is_common(values, |value| value.fract() != 0.0);
        let floor = if self.is_common(values, |value| value < 0.0) { f64::MIN } else { 0.0 };
        let [minimum, maximum] = range.map_or([None; 2], |range| round_bounds(range, floor));
        let field = Field::new(name, if is_whole { FieldType::Integer } else { FieldType::Number });
        Field { unit: unit_in_name(name).map(str::to_owned), minimum, maximum, ..field }
    }

    fn of_dates(&self, name: &str, seconds: &[f64]) -> Field {
        let has_times = self.is_common(seconds, |seconds| seconds % SECONDS_PER_DAY != 0.0);
        Field::new(name, if has_times { FieldType::DateTime } else { FieldType::Date })
    }
}

/// The lowest, the middle and the highest of a column's made-up cells, but for the outermost hundredths.
fn usual_range(made_up: &Table, name: &str) -> Option<[f64; 3]> {
    let Column::Numbers(numbers) = made_up.get(name)? else { return None };
    let mut sorted: Vec<f64> = numbers.iter().copied().filter(|number| !number.is_nan()).collect();
    sorted.sort_by(f64::total_cmp);
    let outer = sorted.len() / 100;
    let range = [*sorted.get(outer)?, sorted[sorted.len() / 2], sorted[sorted.len() - 1 - outer]];
    (range[0] < range[2]).then_some(range)
}

/// Wide enough for another site's rows, and rounded outwards to one digit of their distance.
fn round_bounds([low, median, high]: [f64; 3], floor: f64) -> [Option<Bound>; 2] {
    let reach = |side: f64| REACH * side.max((high - low) / 4.0);
    let (least, most) = (median - reach(median - low), median + reach(high - median));
    let least = if high > floor { least.max(floor) } else { least };
    let power = ((most - least) / 2.0).log10().floor();
    // Through text, so that three tenths are 0.3.
    let in_steps = |steps: f64| Some(Bound::inclusive(format!("{steps}e{power}").parse::<f64>().ok()? + 0.0));
    [in_steps((least / 10f64.powf(power)).floor()), in_steps((most / 10f64.powf(power)).ceil())]
}
