//! Reads the worksheet's status column, whose cells are like `Submitted for grading - 2 days late`.
//!
//! They are in the site's language, so they are told by their shape. Only a draft's status has
//! brackets, as in `Draft (not submitted)`. Only lateness is a length of time, since the date of an
//! extension has a year and the notice that work is overdue has a colon.

use crate::spelling::simplified;

const SEPARATOR: &str = " - ";
const HEADINGS: [&str; 12] = [
    "status",
    "statut",
    "estado",
    "estat",
    "stato",
    "durum",
    "статус",
    "状态",
    "狀態",
    "状態",
    "ステータス",
    "الحالة",
];

/// The status column among `columns`.
pub fn find_column(
    header: &[String],
    rows: &[(String, Vec<String>)],
    mut columns: std::ops::Range<usize>,
) -> Option<usize> {
    let is_headed =
        |at: &usize| HEADINGS.iter().any(|it| simplified(it) == simplified(&header[*at]));
    let has_parts = |at: &usize| rows.iter().all(|(_, cells)| cells[*at].contains(SEPARATOR));
    (0..header.len()).find(is_headed).or_else(|| columns.find(has_parts))
}

fn has_word(text: &str, wanted: &str) -> bool {
    text.split(|c: char| !c.is_alphabetic()).any(|word| word.eq_ignore_ascii_case(wanted))
}

pub fn is_late(status: &str) -> bool {
    let is_length_of_time = |part: &str| {
        let longest_number =
            part.split(|c: char| !c.is_numeric()).map(|it| it.chars().count()).max();
        matches!(longest_number, Some(1..=3))
            && !part.contains([':', '：'])
            && !has_word(part, "early")
    };
    has_word(status, "late") || status.split(SEPARATOR).skip(1).any(is_length_of_time)
}

pub fn is_draft(status: &str) -> bool {
    let first = status.split(SEPARATOR).next().unwrap_or(status).trim();
    has_word(first, "draft") || first.contains(['(', '（']) && !first.starts_with("Submitted")
}

#[cfg(test)]
mod tests {
    #[test]
    fn lateness_and_drafts_are_told_in_any_language() {
        for (status, late, draft) in [
            ("Submitted for grading -  - ", false, false),
            ("Submitted for grading - 2 days 3 hours late - Graded", true, false),
            (
                "Submitted for grading - Extension granted until: Friday, 8 January 2027",
                false,
                false,
            ),
            ("No submission - Assignment is overdue by: 2 days", false, false),
            ("Draft (not submitted) - 5 mins late", true, true),
            ("Zur Bewertung abgegeben - 1 Tag 4 Stunden später - ", true, false),
            ("Brouillon (non remis) -  - ", false, true),
            ("草稿（尚未繳交）", false, true),
        ] {
            assert_eq!(
                (super::is_late(status), super::is_draft(status)),
                (late, draft),
                "{status}"
            );
        }
    }
}
