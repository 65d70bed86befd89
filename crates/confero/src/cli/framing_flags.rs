//! The flags that say what is predicted, and which rows belong together.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use confero_dictionary::Translation;
use confero_formats::ReadOptions;
use confero_jobs::describe_columns;
use confero_table::{Kind, lists_name, name_key};
use confero_task::{Framing, FramingOptions, Task};

use super::{Failure, reading_flags::ReadingFlags};

#[derive(clap::Args)]
#[command(next_help_heading = "What the rows are")]
pub struct FramingFlags {
    /// Predict a number, a class or a time to an event [default: survival with --event, classification for a target of
    /// words or of two values, and else regression]
    #[arg(long, value_name = "TASK")]
    #[arg(value_parser = PossibleValuesParser::new(Task::ALL.iter().map(|task| task.name())).try_map(|name| name.parse::<Task>()))]
    pub task: Option<Task>,

    /// The column that holds 1 where an event was seen at the time that is the target, and 0 where follow-up ended
    /// without it
    #[arg(long, value_name = "COL")]
    event: Option<String>,

    /// The column that tells which person or machine a row is of. Its rows are held out together, so that errors are
    /// those for a new one. It is no feature [default: the persons that the table shows]
    #[arg(long, value_name = "COL")]
    group: Option<String>,

    /// The column of dates or numbers that tells when a row arose. Later rows are held out, so that errors are those of
    /// a forecast [default: a time along which errors run]
    #[arg(long, value_name = "COL")]
    time: Option<String>,

    /// Rows are unrelated, or new ones will be of the same persons and period: hold them out at random
    #[arg(long)]
    independent: bool,

    /// Keep a column as a feature, although it looks like an identifier or gives the target away (repeatable)
    #[arg(long, value_name = "COL")]
    feature: Vec<String>,

    /// The least that the target can be, such as 0 for a cost
    #[arg(long, value_name = "A", allow_negative_numbers = true)]
    target_min: Option<f64>,

    /// The most that the target can be
    #[arg(long, value_name = "B", allow_negative_numbers = true)]
    target_max: Option<f64>,
}

impl FramingFlags {
    pub fn framing(&self) -> Result<Framing, Failure> {
        let Self { task, target_min, target_max, independent, .. } = *self;
        let options = FramingOptions {
            task,
            group: self.group.clone(),
            time: self.time.clone(),
            event: self.event.clone(),
            target_min,
            target_max,
            independent,
            features: self.feature.clone(),
            ..FramingOptions::default()
        };
        options.check().map_err(Failure::input)
    }

    /// How to read a table that is trained on.
    pub fn read_options(
        &self,
        reading: &ReadingFlags,
        target: &str,
        translation: Option<&Translation>,
    ) -> Result<ReadOptions, Failure> {
        let mut options = reading.options();
        if let Some((role, column)) = self.framing()?.roles(target).find(|(_, it)| lists_name(&options.ignore, it)) {
            return Err(Failure::input(format_args!("--ignore names the {role}, {column:?}")));
        }
        if let Some(translation) = translation {
            describe_columns(&mut options, translation, self.group.as_deref());
            return Ok(options);
        }
        // As numbers, two long identifiers could round to one, and the classes yes and no would lose their names.
        let classes = self.task.filter(|task| task.kind().column_kind() == Kind::Level).map(|_| target);
        let group = self.group.as_deref().filter(|group| name_key(group) != name_key(target));
        let levels = group.into_iter().chain(classes).filter(|column| !lists_name(&options.numeric, column));
        options.categorical.extend(levels.map(str::to_owned));
        Ok(options)
    }
}
