//! The accounts on a learning platform to which grades go when no download names one.

use std::collections::HashMap;

use super::{Course, CourseState, Result, Student};
use crate::intake::{IdKind, Lms, LmsAccount};

/// By the student's id in the course.
pub struct Accounts(HashMap<String, LmsAccount>);

impl Accounts {
    /// A student keeps the account that any download showed. If the roster has a platform's ids,
    /// because `course.toml` or a download says so, everybody on it has an account there.
    pub fn of_course(course: &Course, state: &CourseState) -> Result<Accounts> {
        let (mut accounts, mut platform) = (HashMap::new(), state.config.platform);
        for version in course.store.downloaded_versions()? {
            let Some(told) = version.download else { continue };
            let lasts = |it: &LmsAccount| matches!(it.lms, Lms::Canvas | Lms::Blackboard);
            let account = told.account.filter(|it| lasts(it) && it.certain_id().is_some());
            let Some((account, student)) = account.zip(state.student(&version.sender)) else {
                continue;
            };
            if account.id == student.id && state.is_on_roster(&student.id) {
                platform.get_or_insert(account.lms);
            }
            // A team's download may not say which of them sent it.
            if account.id == student.id || told.students.len() <= 1 {
                accounts.insert(student.id.clone(), account);
            }
        }
        for (lms, Student { name, id, .. }) in platform.iter().cycle().zip(state.people.roster()) {
            accounts.entry(id.clone()).or_insert_with(|| LmsAccount {
                lms: *lms,
                id: id.clone(),
                name: Some(name.clone()),
                id_kind: IdKind::Certain,
                other_ids: Vec::new(),
            });
        }
        Ok(Accounts(accounts))
    }

    pub fn of(&self, student: &Student) -> Option<LmsAccount> {
        self.0.get(&student.id).cloned()
    }
}
