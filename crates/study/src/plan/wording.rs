//! Remedies, in terms of a plan's keys.

use confero_notice::Remedy;

/// Whoever runs a study, from the command line or from Python, mends the plan.
pub(crate) fn wording(remedy: Remedy) -> &'static str {
    match remedy {
        Remedy::LeaveOut | Remedy::SkipColumn => ": list it under `ignore`",
        Remedy::ReadAsLevels => "; if the column holds levels, list it under `read.categorical`",
        Remedy::ReadTargetAsNumbers => "; list it under `read.numeric` to read its other cells as missing",
        Remedy::MendCells => ": mend them, or list them under `read.missing`",
        Remedy::ReadNaAsLevel => "; if it is a level, list it under `read.not-missing`",
        Remedy::NameDecimalMark | Remedy::CorrectDecimalMark | Remedy::RewriteNumber => ": set `read.decimal`",
        Remedy::NameDateOrder | Remedy::CorrectDateOrder => ": set `read.date-order`",
        Remedy::NameEncoding | Remedy::CorrectEncoding => ": set `read.encoding`",
        Remedy::NameLayout => ": set `read.separator` or `read.header-row`",
        Remedy::NameOtherHeaderRow | Remedy::NameLowerHeaderRow => "; `read.header-row` names the row of the names",
        Remedy::NameSheet | Remedy::NameOtherSheet => "; `read.sheet` names the sheet",
        _ => "",
    }
}
