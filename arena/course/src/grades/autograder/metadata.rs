//! What Gradescope says of a submission, in `submission_metadata.json`.

use jiff::Timestamp;
use serde::Deserialize;

#[derive(Deserialize)]
pub struct SubmissionMetadata {
    created_at: Timestamp,
    #[serde(default)]
    assignment: DueDate,
    #[serde(default)]
    users: Vec<GradescopeUser>,
}

#[derive(Default, Deserialize)]
struct DueDate {
    due_date: Option<Timestamp>,
}

#[derive(Deserialize)]
struct GradescopeUser {
    /// It holds the user's own date, if they have an extension.
    assignment: Option<DueDate>,
}

impl SubmissionMetadata {
    /// Whether it came after the `deadline`, or else Gradescope's, and after every extension.
    pub fn is_late(&self, deadline: Option<Timestamp>) -> bool {
        let usual = self.assignment.due_date;
        let own = self.users.iter().filter_map(|user| user.assignment.as_ref()?.due_date);
        let extensions = own.filter(|own| Some(*own) != usual);
        let last = extensions.chain(deadline.or(usual)).max();
        last.is_some_and(|last| self.created_at > last)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_courses_deadline_replaces_gradescopes_but_not_an_extension() {
        let day = |day: u8| format!("2027-01-{day}T12:00:00.000000-07:00");
        let is_late = |due: u8, own: u8, deadline: Option<u8>| {
            let metadata = serde_json::json!({
                "created_at": day(20),
                "assignment": {"due_date": day(due)},
                "users": [{"name": "Ada"}, {"assignment": {"due_date": day(own)}}],
            });
            let metadata: SubmissionMetadata = serde_json::from_value(metadata).unwrap();
            metadata.is_late(deadline.map(|deadline| day(deadline).parse().unwrap()))
        };
        assert!(is_late(19, 19, None) && !is_late(20, 20, None) && !is_late(19, 21, None));
        assert!(is_late(21, 21, Some(19)) && !is_late(19, 19, Some(21)));
        assert!(!is_late(19, 21, Some(19)));
    }
}
