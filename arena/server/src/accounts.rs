//! Who can sign in, and with which token.
//!
//! No token is stored. Each is a keyed hash of its account's id and nonce, and the key is in a file
//! of its own, so a copy of the store signs nobody in. A new nonce ends the earlier token.

use std::collections::{BTreeMap, HashMap};
use std::io::{ErrorKind, Write};
use std::path::Path;
use std::sync::Arc;

use agon_core::Seed;
use parking_lot::{Mutex, RwLock};
use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ValueRef};
use rusqlite::{Connection, params};
use serde::Serialize;

use crate::error::HostError;
use crate::limits::Usage;

/// A page knows a join link by this.
const JOIN_PREFIX: &str = "join-";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// Whoever holds the join link.
    Join,
    Student,
    Assistant,
    Teacher,
}

impl Role {
    fn stored_name(self) -> &'static str {
        match self {
            Role::Join => "join",
            Role::Student => "student",
            Role::Assistant => "assistant",
            Role::Teacher => "teacher",
        }
    }
}

impl FromSql for Role {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Role> {
        let name = value.as_str()?;
        let roles = [Role::Join, Role::Student, Role::Assistant, Role::Teacher];
        roles.into_iter().find(|role| role.stored_name() == name).ok_or(FromSqlError::InvalidType)
    }
}

pub struct Account {
    pub id: i64,
    pub role: Role,
    /// A student's id in the course, or anybody else's name.
    pub subject: String,
    /// `None` while the link is withdrawn.
    nonce: Mutex<Option<[u8; 16]>>,
    pub usage: Usage,
}

impl Account {
    pub fn is_withdrawn(&self) -> bool {
        self.nonce.lock().is_none()
    }
}

#[derive(Default)]
struct AccountIndex {
    by_id: BTreeMap<i64, Arc<Account>>,
    by_student: HashMap<String, Arc<Account>>,
}

impl AccountIndex {
    fn add(
        &mut self,
        id: i64,
        role: Role,
        subject: String,
        nonce: Option<[u8; 16]>,
    ) -> Arc<Account> {
        let nonce = Mutex::new(nonce);
        let account = Arc::new(Account { id, role, subject, nonce, usage: Usage::default() });
        if role == Role::Student {
            self.by_student.insert(account.subject.clone(), Arc::clone(&account));
        }
        self.by_id.insert(id, Arc::clone(&account));
        account
    }
}

pub struct Accounts {
    key: [u8; 32],
    connection: Mutex<Connection>,
    index: RwLock<AccountIndex>,
}

impl Accounts {
    pub fn open(connection: Connection, key_file: &Path) -> Result<Accounts, HostError> {
        let key = match std::fs::read(key_file) {
            Ok(bytes) => bytes.try_into().map_err(|_| HostError::DamagedKey(key_file.into()))?,
            Err(error) if error.kind() == ErrorKind::NotFound => {
                let key = random_bytes()?;
                write_private(key_file, &key)?;
                key
            }
            Err(error) => return Err(HostError::at(key_file)(error)),
        };
        // A link that was withdrawn must stay so after a power cut.
        connection.pragma_update(None, "synchronous", "FULL")?;
        let mut index = AccountIndex::default();
        let mut all = connection.prepare("SELECT id, role, subject, nonce FROM accounts")?;
        for row in all.query_map([], |row| row.try_into())? {
            let (id, role, subject, nonce) = row?;
            index.add(id, role, subject, nonce);
        }
        drop(all);
        Ok(Accounts { key, connection: Mutex::new(connection), index: RwLock::new(index) })
    }

    pub fn all(&self) -> Vec<Arc<Account>> {
        self.index.read().by_id.values().cloned().collect()
    }

    pub fn get(&self, id: i64) -> Option<Arc<Account>> {
        self.index.read().by_id.get(&id).cloned()
    }

    pub fn of_student(&self, id: &str) -> Option<Arc<Account>> {
        self.index.read().by_student.get(id).cloned()
    }

    /// The teacher's, or that of the join link.
    pub fn of_role(&self, role: Role) -> Option<Arc<Account>> {
        self.index.read().by_id.values().find(|account| account.role == role).cloned()
    }

    /// Gives each subject an account with a link, but for a student who has one already.
    pub fn add(&self, role: Role, subjects: &[&str]) -> Result<Vec<Arc<Account>>, HostError> {
        let mut connection = self.connection.lock();
        let transaction = connection.transaction()?;
        let mut added = Vec::new();
        for subject in subjects {
            if role != Role::Student || self.of_student(subject).is_none() {
                let nonce = random_bytes()?;
                transaction
                    .prepare_cached("INSERT INTO accounts (role, subject, nonce) VALUES (?, ?, ?)")?
                    .execute(params![role.stored_name(), subject, nonce])?;
                added.push((transaction.last_insert_rowid(), subject, nonce));
            }
        }
        transaction.commit()?;
        let mut index = self.index.write();
        let add = |(id, subject, nonce): (_, &&str, _)| {
            index.add(id, role, (*subject).to_owned(), Some(nonce))
        };
        Ok(added.into_iter().map(add).collect())
    }

    pub fn issue_token(&self, account: &Account) -> Result<(), HostError> {
        self.set_nonce(account, Some(random_bytes()?))
    }

    pub fn withdraw_token(&self, account: &Account) -> Result<(), HostError> {
        self.set_nonce(account, None)
    }

    fn set_nonce(&self, account: &Account, nonce: Option<[u8; 16]>) -> Result<(), HostError> {
        let connection = self.connection.lock();
        connection
            .execute("UPDATE accounts SET nonce = ? WHERE id = ?", params![nonce, account.id])?;
        *account.nonce.lock() = nonce;
        Ok(())
    }

    pub fn token(&self, account: &Account) -> Option<String> {
        let nonce = (*account.nonce.lock())?;
        let signature = self.secret(&[b"token", &account.id.to_le_bytes()[..], &nonce].concat());
        let prefix = if account.role == Role::Join { JOIN_PREFIX } else { "" };
        Some(format!("{prefix}{}-{}", account.id, &signature.to_hex()[..32]))
    }

    pub fn with_token(&self, token: &str) -> Option<Arc<Account>> {
        let (id, _) = token.strip_prefix(JOIN_PREFIX).unwrap_or(token).split_once('-')?;
        let account = self.get(id.parse().ok()?)?;
        is_same_secret(self.token(&account)?.as_bytes(), token.as_bytes()).then_some(account)
    }

    /// What a reverse proxy sends to show that the name in its header comes from it.
    pub fn proxy_secret(&self) -> String {
        self.secret(b"proxy").to_hex().to_string()
    }

    /// A seed that nobody can guess, and that stays the same after a restart.
    pub fn ladder_seed(&self, assignment: &str) -> Seed {
        let secret = self.secret(&[b"ladder", assignment.as_bytes()].concat());
        Seed(u128::from_le_bytes(*secret.as_bytes().first_chunk().expect("a hash has 32 bytes")))
    }

    fn secret(&self, purpose: &[u8]) -> blake3::Hash {
        blake3::keyed_hash(&self.key, purpose)
    }
}

/// BLAKE3's hashes compare in constant time.
pub fn is_same_secret(one: &[u8], other: &[u8]) -> bool {
    blake3::hash(one) == blake3::hash(other)
}

fn random_bytes<const N: usize>() -> Result<[u8; N], HostError> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes)?;
    Ok(bytes)
}

/// Replaces the file in one step with one that only its owner can read.
pub fn write_private(path: &Path, bytes: &[u8]) -> Result<(), HostError> {
    let write = || {
        let mut file =
            tempfile::NamedTempFile::new_in(std::path::absolute(path)?.with_file_name(""))?;
        file.as_file_mut().write_all(bytes)?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        Ok(())
    };
    write().map_err(HostError::at(path))
}
