//! A site's table and its framing, as its dictionary has them.

use confero_dictionary::{Field, Role, Translation};
use confero_formats::ReadOptions;
use confero_model::Model;
use confero_notice::Notice;
use confero_table::{Column, Feature, Kind, Table, lists_name};
use confero_task::{Framing, FramingOptions, TargetKind, Task};

use super::persons::add_record_numbers;

/// A table in the dictionary's terms, which is ready to be examined.
pub struct Described {
    pub table: Table,
    pub target: String,
    pub framing: Framing,
    /// With the target, and with the table's own codes for missing.
    pub translation: Translation,
    pub warnings: Vec<Notice>,
}

impl Described {
    /// `target` and the columns of `framing` have the dictionary's names or the site's. The group and the `carried`
    /// columns need not be in the dictionary.
    pub fn new(
        table: &Table,
        target: &str,
        framing: &Framing,
        translation: &Translation,
        carried: &[String],
    ) -> Result<Self, Notice> {
        let translation = translation.clone().with_target(target)?.with_missing(&table.declared().missing);
        let dictionary = translation.dictionary();
        let target = dictionary.with_role(Role::Target).expect("it was just given one");
        let (mut translated, warnings) = translation.for_training(table)?;
        let options = framed(&translation, target, framing.options(), &translated)?;
        if let Some(event) = options.event.as_ref().and_then(|event| dictionary.field(event)) {
            translated = event.with_events_as_ones(&translated)?;
        }
        for name in options.group.iter().chain(carried) {
            if translated.get(name).is_none() {
                let cells = table.filter_columns(|column| lists_name([name], column)).for_training();
                table.column(name).and_then(|_| translated.append(cells)).map_err(|error| Notice::new(error, None))?;
            }
        }
        let framing = options.check().map_err(|error| Notice::of_error(&error))?;
        let mut translated = with_target_of(framing.task(), &translated, target);
        add_record_numbers(&mut translated, table, &translation, &target.name, &framing);
        Ok(Self { table: translated, target: target.name.clone(), framing, warnings, translation })
    }

    /// `table` as `model` was trained on it.
    pub fn of_model(table: &Table, model: &Model) -> Result<Table, Notice> {
        let Some(translation) = model.translation() else { return Ok(table.clone()) };
        Ok(Self::new(table, &model.site().profile.target, model.framing(), translation, &[])?.table)
    }
}

/// What the user did not say comes from the dictionary.
fn framed(
    translation: &Translation,
    target: &Field,
    given: &FramingOptions,
    table: &Table,
) -> Result<FramingOptions, Notice> {
    let dictionary = translation.dictionary();
    let in_its_terms = |name: &String| translation.field_named(name).map_or(name, |field| &field.name).clone();
    let column_with = |role: Role, given: &Option<String>| {
        let stated = dictionary.with_role(role).map(|field| &field.name).filter(|name| table.get(name).is_some());
        match (given.as_ref().map(in_its_terms), stated) {
            (Some(given), Some(stated)) if given != *stated => {
                Err(format!("the dictionary's {role} is {stated:?}, and not {given:?}"))
            }
            (given, stated) => Ok(given.or(stated.cloned())),
        }
    };
    let stated_event = dictionary.with_role(Role::Event).map(|field| field.name.clone());
    let event = column_with(Role::Event, &given.event)?.or(stated_event);
    let task = given.task.unwrap_or(match event {
        Some(_) => Task::Survival,
        None if target.has_classes() => Task::Classification,
        None => Task::Regression,
    });
    let bounds = [target.minimum, target.maximum].map(|bound| bound.map(|bound| bound.value));
    let [minimum, maximum] = if task.kind() == TargetKind::Quantity { bounds } else { [None; 2] };
    Ok(FramingOptions {
        task: Some(task),
        group: column_with(Role::Person, &given.group)?,
        time: column_with(Role::Time, &given.time)?,
        event,
        target_min: given.target_min.or(minimum),
        target_max: given.target_max.or(maximum),
        features: given.features.iter().map(in_its_terms).collect(),
        described: true,
        ..given.clone()
    })
}

/// Grades such as 1 to 5 are categories in the dictionary, and numbers to a regression.
fn with_target_of(task: Option<Task>, table: &Table, target: &Field) -> Table {
    let are_numbers = target.categories.iter().all(|category| category.value.parse::<f64>().is_ok());
    match table.get(&target.name) {
        Some(column) if task == Some(Task::Regression) && are_numbers && !target.categories.is_empty() => {
            table.with_column(&target.name, Column::Numbers(column.numbers().into_owned()))
        }
        _ => table.clone(),
    }
}

/// The columns that [`Described::new`] may use: those of `translation`, and as levels the `carried` ones and any record
/// numbers.
pub fn described_columns<'a>(translation: &Translation, carried: impl IntoIterator<Item = &'a str>) -> Vec<Feature> {
    let mut columns = translation.columns();
    for name in carried.into_iter().map(str::to_owned).chain(confero_diagnostics::usual_person_columns()) {
        if !lists_name(columns.iter().map(|column| &column.name), &name) {
            columns.push(Feature { name, kind: Kind::Level });
        }
    }
    columns
}

/// Has `options` read the [`described_columns`], and no others.
pub fn describe_columns<'a>(
    options: &mut ReadOptions,
    translation: &Translation,
    carried: impl IntoIterator<Item = &'a str>,
) {
    options.described = described_columns(translation, carried);
    options.only_described = true;
    options.remember([&translation.notation()]);
}
