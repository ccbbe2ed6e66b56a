//! Matches the sender of a submission to a student or a team on the roster.

use std::collections::{HashMap, HashSet};

use super::listed_file::is_garbled;
use super::sent_files::ReadSubmission;
use super::submission_list::{IdKind, Lms, Submitter, one_line};
use crate::roster::{NoOwner, Owner, Roster, Student};

/// The student or team whose work a submission is. Ids count before names.
pub fn owner_of<'a>(roster: &'a Roster, submitter: &Submitter) -> Result<Owner<'a>, NoOwner> {
    let Some(account) = &submitter.account else {
        // A teacher may call a file `5001.lua`, `Ada Lovelace.lua` or `lovelace_5001.lua`.
        let words = submitter.name.split(['_', '-', ' ']);
        let numbers = words.filter(|word| word.chars().filter(char::is_ascii_digit).count() > 3);
        let ids: Vec<&str> = numbers.chain([&submitter.name[..]]).collect();
        return roster.find(&ids, Some(&submitter.name));
    };
    if account.id_kind == IdKind::Anonymous {
        return Err(NoOwner::Anonymous);
    }
    // Moodle's and Gradescope's ids hold for one assignment, and are on no roster.
    let own = account.certain_id().filter(|_| matches!(account.lms, Lms::Canvas | Lms::Blackboard));
    let others = account.other_ids.iter().flatten().map(String::as_str);
    roster.find(&Vec::from_iter(own.into_iter().chain(others)), account.name.as_deref())
}

/// Gives each submission its students, and returns those who have none.
pub fn assign(roster: &Roster, all: &mut [ReadSubmission]) -> Vec<Student> {
    let owners: Vec<_> = all.iter().map(|one| owner_of(roster, &one.submitter)).collect();
    // Two accounts can have one name although the roster lists only one of them.
    let mut accounts = HashMap::<_, HashSet<_>>::new();
    let claim = |one: &ReadSubmission, owner: &Owner<'_>| {
        let account = one.submitter.account.as_ref().filter(|it| it.lms != Lms::Gradescope)?;
        let download = (account.lms == Lms::Moodle).then_some(one.download);
        Some(((owner.sender?.id.clone(), account.lms, download), account.id.clone()))
    };
    for (one, owner) in all.iter().zip(&owners) {
        if let Some((student, account)) = owner.as_ref().ok().and_then(|it| claim(one, it)) {
            accounts.entry(student).or_default().insert(account);
        }
    }
    let mut present = HashSet::new();
    for (one, owner) in all.iter_mut().zip(owners).filter(|(one, _)| !one.submitter.bundled) {
        let owner = owner.and_then(|owner| match claim(one, &owner) {
            Some((student, _)) if !owner.is_by_id && accounts[&student].len() > 1 => {
                Err(NoOwner::SharedName)
            }
            _ => Ok(owner),
        });
        match owner {
            Ok(owner) => {
                present.extend(owner.students.iter().map(|student| &student.id));
                give(one, &owner);
            }
            Err(NoOwner::Anonymous) => {}
            Err(why) => one.submitter.notes.push(why.to_string()),
        }
    }
    roster.students().iter().filter(|student| !present.contains(&student.id)).cloned().collect()
}

fn give(one: &mut ReadSubmission, owner: &Owner<'_>) {
    let submitter = &mut one.submitter;
    submitter.students = owner.students.iter().copied().cloned().collect();
    let name = one_line(&owner.name());
    if let Some(account) = &mut submitter.account {
        // Moodle's own spelling is what its worksheet is checked against.
        if account.lms != Lms::Moodle || account.name.as_deref().is_none_or(is_garbled) {
            account.name = Some(name.clone());
        }
    }
    one.other_names.insert(0, format!("{name} ({})", owner.students[0].id));
    submitter.name = name;
}
