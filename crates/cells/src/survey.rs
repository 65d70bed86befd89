//! Counts what a column's cells could stand for, and decides its kind.

use confero_table::Kind;

use crate::meaning::Meaning;

/// Counts of filled cells.
#[derive(Debug, Clone, Copy, Default)]
pub struct Tally {
    pub numbers: u64,
    pub dates: u64,
    /// Boolean words and letters: `[false, true]`.
    pub booleans: [u64; 2],
    /// How many of the booleans are letters.
    pub letters: u64,
    pub words: u64,
    /// How many of the words are bounds, such as `<10`.
    pub bounds: u64,
    /// How many different words, booleans included.
    pub distinct_words: u64,
}

impl Tally {
    /// Counts `cells` cells of one text.
    pub fn add(&mut self, meaning: Meaning, cells: u64) {
        match meaning {
            Meaning::Missing | Meaning::Dash => return,
            Meaning::Number(_) => return self.numbers += cells,
            Meaning::Date { .. } => return self.dates += cells,
            Meaning::Boolean(truth) => self.booleans[usize::from(truth)] += cells,
            Meaning::Letter(truth) => {
                self.booleans[usize::from(truth)] += cells;
                self.letters += cells;
            }
            Meaning::Word => self.words += cells,
            Meaning::Bound(_) => {
                self.words += cells;
                self.bounds += cells;
            }
        }
        self.distinct_words += 1;
    }

    pub fn filled(&self) -> u64 {
        self.numbers + self.dates + self.booleans[0] + self.booleans[1] + self.words
    }

    pub fn kind(&self) -> Kind {
        // A lone letter, such as the F of a girls' school, is a level.
        let is_boolean =
            self.dates + self.words == 0 && (self.letters == 0 || self.numbers == 0 && self.has_both_truths());
        if is_boolean || self.is_mostly(self.numbers) {
            Kind::Number
        } else if self.is_mostly(self.dates) {
            Kind::Date
        } else {
            Kind::Level
        }
    }

    /// Whether the column is one of numbers once its bounds are. Bands such as `<10`, `10-19` and `>80` are not.
    pub fn is_numbers_and_bounds(&self) -> bool {
        self.numbers > 0 && self.bounds > 0 && 10 * (self.numbers + self.bounds) >= 9 * self.filled()
    }

    /// Whether a letter in a column of numbers is a boolean. Among digits it is a stray, and a capital T alone may be
    /// a trace of rain.
    pub fn reads_as_boolean(&self, letter: &str) -> bool {
        self.numbers == 0 && (letter != "T" || self.has_both_truths())
    }

    fn has_both_truths(&self) -> bool {
        !self.booleans.contains(&0)
    }

    /// Whether this many cells of one kind give the column that kind, making the rest strays. The fewer different words
    /// the rest are, the larger their share may be: one word, such as a code for "trace", may fill most of a column.
    fn is_mostly(&self, cells: u64) -> bool {
        let percent = match self.distinct_words {
            1 if self.numbers == 0 || self.dates == 0 => 20,
            ..=5 => 67,
            _ => 90,
        };
        100 * cells >= percent * self.filled()
    }
}

/// What one chunk of a column holds.
pub struct Survey {
    pub kind: Kind,
    /// Per code of a text.
    pub meanings: Vec<Meaning>,
}
