//! Which of a field's categories a cell names.

use std::collections::HashMap;

use confero_table::level_key;

use crate::{Field, field::code_key};

/// Positions in [`Field::choices`], by the key of each cell that names one. A flag has 0 and 1.
pub(crate) struct Choices(HashMap<String, usize>);

impl Choices {
    pub(crate) fn of(field: &Field) -> Self {
        let categories = &field.categories;
        let mut positions: HashMap<String, usize> = categories.iter().map(|it| code_key(&it.value)).zip(0..).collect();
        let labels =
            categories.iter().zip(0..).filter_map(|(it, position)| Some((code_key(it.label.as_ref()?), position)));
        let labels: Vec<(String, usize)> = labels.collect();
        // With 1 for "0 children" and 2 for "1", no cell could tell a label from a value. Then only values count.
        if labels.iter().all(|(label, position)| positions.get(label).is_none_or(|other| other == position)) {
            positions.extend(labels);
        }
        for (truth, position) in flag_positions(field).into_iter().flatten().enumerate() {
            let usual = [["0", "no", "n", "false"], ["1", "yes", "y", "true"]][truth].map(str::to_owned);
            positions.extend(field.boolean_words[truth].iter().map(|word| (code_key(word), position)));
            usual.into_iter().for_each(|word| _ = positions.entry(word).or_insert(position));
        }
        Self(positions)
    }

    pub(crate) fn position(&self, key: &str) -> Option<usize> {
        self.0.get(key).copied()
    }
}

/// Those of no and of yes, if the field holds nothing else. 0 for "male" is no "no".
fn flag_positions(field: &Field) -> Option<[usize; 2]> {
    if field.categories.is_empty() {
        return field.is_flag().then_some([0, 1]);
    }
    let position = |truth: &str| {
        let means = |text: &String| level_key(text) == truth;
        field.categories.iter().position(|it| means(&it.value) && it.label.iter().all(means))
    };
    Some([position("0")?, position("1")?]).filter(|_| field.categories.len() == 2)
}
