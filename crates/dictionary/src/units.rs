//! Common units, by which a check can propose a conversion. Nothing is ever converted without a mapping.

/// `size` times a number in this unit, plus `zero`, is on a scale that all units of its quantity share.
#[derive(Debug, PartialEq)]
pub(crate) struct Unit {
    /// The first is its symbol, and the second its name in a sentence.
    pub spellings: &'static [&'static str],
    size: f64,
    zero: f64,
}

pub(crate) struct Quantity {
    /// Words that show it in a field's name. A substance needs one, since mg/dL converts differently for each.
    pub words: &'static [&'static str],
    pub is_substance: bool,
    pub units: &'static [Unit],
}

const fn unit(spellings: &'static [&'static str], size: f64) -> Unit {
    Unit { spellings, size, zero: 0.0 }
}

const fn quantity(words: &'static [&'static str], units: &'static [Unit]) -> Quantity {
    Quantity { words, is_substance: false, units }
}

const fn substance(words: &'static [&'static str], units: &'static [Unit]) -> Quantity {
    Quantity { words, is_substance: true, units }
}

const MG_PER_DL: Unit = unit(&["mg/dL", "mg/dL", "mgdl"], 1.0);
const MMOL_PER_L: &[&str] = &["mmol/L", "mmol/L", "mmol", "mmoll"];

pub(crate) const QUANTITIES: &[Quantity] = &[
    quantity(
        &["weight", "wt", "mass"],
        &[
            unit(&["kg", "kilograms", "kilogram", "kgs"], 1.0),
            unit(&["lb", "pounds", "lbs", "pound"], 0.453_592_37),
            unit(&["g", "grams", "gram"], 1e-3),
            unit(&["mg", "milligrams"], 1e-6),
        ],
    ),
    quantity(
        &["height", "ht", "length", "waist", "circumference"],
        &[
            unit(&["cm", "centimetres", "centimeters"], 1.0),
            unit(&["in", "inches", "inch"], 2.54),
            unit(&["m", "metres", "meters"], 100.0),
            unit(&["mm", "millimetres", "millimeters"], 0.1),
            unit(&["ft", "feet"], 30.48),
        ],
    ),
    quantity(
        &["temperature", "temp"],
        &[
            unit(&["°C", "degrees Celsius", "celsius", "degc", "cel", "c"], 1.0),
            Unit {
                spellings: &["°F", "degrees Fahrenheit", "fahrenheit", "degf", "f"],
                size: 5.0 / 9.0,
                zero: -160.0 / 9.0,
            },
            Unit { spellings: &["K", "kelvins", "kelvin"], size: 1.0, zero: -273.15 },
        ],
    ),
    quantity(
        &["age", "duration"],
        &[
            unit(&["years", "years", "year", "yrs", "yr"], 365.25),
            unit(&["months", "months", "month"], 30.4375),
            unit(&["weeks", "weeks", "week"], 7.0),
            unit(&["days", "days", "day"], 1.0),
            unit(&["hours", "hours", "hrs"], 1.0 / 24.0),
        ],
    ),
    quantity(&["pressure"], &[unit(&["mmHg", "mmHg"], 1.0), unit(&["kPa", "kPa"], 7.500_62)]),
    quantity(&["speed"], &[unit(&["km/h", "km/h", "kmh", "kph"], 1.0), unit(&["mph", "miles per hour"], 1.609_344)]),
    quantity(
        &["area"],
        &[unit(&["m²", "square metres", "m2", "sqm"], 1.0), unit(&["ft²", "square feet", "sqft"], 0.092_903_04)],
    ),
    quantity(&["percent"], &[unit(&["%", "per cent", "percent", "pct"], 1.0), unit(&["fraction", "fractions"], 100.0)]),
    substance(&["glucose", "sugar"], &[MG_PER_DL, unit(MMOL_PER_L, 18.016)]),
    substance(&["cholesterol", "chol", "ldl", "hdl"], &[MG_PER_DL, unit(MMOL_PER_L, 38.67)]),
    substance(&["creatinine", "creat"], &[MG_PER_DL, unit(&["µmol/L", "µmol/L", "umol/l", "umol"], 1.0 / 88.42)]),
    substance(
        &["haemoglobin", "hemoglobin", "hb", "hgb", "albumin"],
        &[unit(&["g/dL", "g/dL", "gdl"], 1.0), unit(&["g/L", "g/L"], 0.1)],
    ),
];

impl Unit {
    pub(crate) fn is_spelled(&self, text: &str) -> bool {
        self.spellings.iter().any(|spelling| spelling.to_lowercase() == text.trim().to_lowercase())
    }

    /// Whether a column's name ends in it, as `wt_lb` and `Weight (kg)` do.
    pub(crate) fn ends(&self, name: &str) -> bool {
        let name = words(name);
        self.spellings
            .iter()
            .map(|it| words(it))
            .any(|end| !end.is_empty() && name.len() > end.len() && name.ends_with(&end))
    }

    /// The factor and the offset that give a number in `other`.
    pub(crate) fn conversion_to(&self, other: &Self) -> (f64, f64) {
        (self.size / other.size, (self.zero - other.zero) / other.size)
    }
}

fn all_units() -> impl Iterator<Item = &'static Unit> {
    QUANTITIES.iter().flat_map(|quantity| quantity.units)
}

pub(crate) fn is_unit(text: &str) -> bool {
    all_units().any(|unit| unit.is_spelled(text))
}

/// The symbol of the unit that a column's name ends in, unless that ending could as well be a word or an initial.
pub fn unit_in_name(name: &str) -> Option<&'static str> {
    let is_plain =
        words(name).last().is_some_and(|last| !["in", "day", "week", "month", "year"].contains(&last.as_str()));
    let is_initial = words(name).last().is_some_and(|last| last.len() == 1);
    all_units().find(|unit| unit.ends(name)).filter(|_| is_plain && !is_initial).map(|unit| unit.spellings[0])
}

/// The words of a name in lower case, however they are joined: `bodyWeight_kg` has three.
pub(crate) fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut run_of_lower = 0;
    for character in name.chars() {
        // Two letters are not yet a word, so that mmHg and dL stay whole.
        if character.is_uppercase() && run_of_lower > 2 {
            spaced.push(' ');
        }
        run_of_lower = if character.is_lowercase() { run_of_lower + 1 } else { 0 };
        spaced.extend(if character.is_alphanumeric() { character } else { ' ' }.to_lowercase());
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}
