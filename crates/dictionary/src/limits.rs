//! How large a dictionary and a mapping may be. docs/dictionary.md states these.

use confero_cells::excerpt;

pub(crate) const FILE_BYTES: u64 = 4 << 20;
pub(crate) const MOST_FIELDS: usize = 5_000;
/// Of one field. It holds for a field's codes and its values for missing too.
pub const MOST_CATEGORIES: usize = 1_000;
/// In characters: a name, a unit or a code.
pub(crate) const LONGEST_NAME: usize = 200;
/// In characters: a title, a label or a description.
pub(crate) const LONGEST_TEXT: usize = 5_000;

pub(crate) fn check_count(what: &str, count: usize, most: usize) -> Result<(), String> {
    if count > most { Err(format!("it has {count} {what}, but may have at most {most}")) } else { Ok(()) }
}

pub(crate) fn check_length(what: &str, text: &str, longest: usize) -> Result<(), String> {
    if text.chars().count() > longest {
        return Err(format!("the {what} {:?} is longer than {longest} characters", excerpt(text)));
    }
    Ok(())
}

pub(crate) fn check_name(what: &str, name: &str) -> Result<(), String> {
    if name.trim().is_empty() || name.contains(char::is_control) {
        return Err(format!("the {what} {:?} is blank, or is not on one line", excerpt(name)));
    }
    check_length(what, name, LONGEST_NAME)
}
