//! What all requests and background threads share, and the thread that follows the course's files.

use std::fs::{File, TryLockError};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use agon_course::term::Course;
use axum::http::HeaderName;
use parking_lot::Mutex;

use crate::ServeError;
use crate::accounts::{Account, Accounts, Role, write_private};
use crate::address::PublicAddress;
use crate::checks::{self, Checks};
use crate::error::HostError;
use crate::events::{Event, EventKind, Events};
use crate::grading::Grading;
use crate::ladder::{self, Ladders};
use crate::plays::Plays;
use crate::runs::Runs;
use crate::store::{self, ServerStore};

const LINKS_FILE: &str = "links.csv";
/// These are in the course's folder of results.
const KEY_FILE: &str = "server.key";
const PROXY_SECRET_FILE: &str = "server-proxy-secret";
const STORE_FILE: &str = "server.sqlite";
const LOCK_FILE: &str = "server.lock";
/// The course's backup passes over what has this ending.
const SCRATCH_FOLDER: &str = "server.part";
/// These sign somebody in.
pub const NOT_BACKED_UP: [&str; 3] = [LINKS_FILE, KEY_FILE, PROXY_SECRET_FILE];

const RELOAD_PERIOD: Duration = Duration::from_secs(1);

pub struct App {
    pub course: Arc<Course>,
    pub address: PublicAddress,
    pub user_header: Option<HeaderName>,
    pub accounts: Accounts,
    pub store: ServerStore,
    pub events: Events,
    pub runs: Runs,
    pub plays: Plays,
    pub checks: Checks,
    pub ladders: Ladders,
    pub grading: Grading,
    /// For temporary files. It is emptied at each start.
    pub scratch: PathBuf,
    /// Why the course's files, as they are now, are not in force.
    pub problem: Mutex<Option<String>>,
    /// What `links.csv` was last given.
    written_links: Mutex<Vec<u8>>,
    _lock: File,
}

impl App {
    pub fn start(
        course: Course,
        address: PublicAddress,
        user_header: Option<&str>,
    ) -> Result<Arc<App>, ServeError> {
        let parse = |name: &str| name.parse().map_err(|_| ServeError::BadHeader(name.to_owned()));
        let user_header = user_header.map(parse).transpose()?;
        let (folder, course) = (course.results_folder(), Arc::new(course));
        std::fs::create_dir_all(&folder).map_err(HostError::at(&folder))?;
        let lock_file = folder.join(LOCK_FILE);
        let lock = File::create(&lock_file).map_err(HostError::at(&lock_file))?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => ServeError::AlreadyServed(course.folder().to_owned()),
            TryLockError::Error(cause) => HostError::at(lock_file)(cause).into(),
        })?;
        let scratch = folder.join(SCRATCH_FOLDER);
        // It is not there at the first start.
        let _ = std::fs::remove_dir_all(&scratch);
        std::fs::create_dir_all(&scratch).map_err(HostError::at(&scratch))?;

        let accounts =
            Accounts::open(store::connect(&folder.join(STORE_FILE))?, &folder.join(KEY_FILE))?;
        if accounts.of_role(Role::Teacher).is_none() {
            accounts.add(Role::Teacher, &["Teacher"])?;
        }
        if accounts.of_role(Role::Join).is_none() {
            let added = accounts.add(Role::Join, &[""])?;
            // It starts open only where no student could get in otherwise.
            if !course.state().students().is_empty() {
                accounts.withdraw_token(&added[0])?;
            }
        }
        if user_header.is_some() {
            write_private(&folder.join(PROXY_SECRET_FILE), accounts.proxy_secret().as_bytes())?;
        }
        let (ladders, ladder_inbox) = Ladders::new();
        let app = Arc::new(App {
            runs: Runs::start(&course),
            course,
            address,
            user_header,
            accounts,
            store: ServerStore::open(&folder.join(STORE_FILE))?,
            events: Events::default(),
            plays: Plays::default(),
            checks: Checks::start(),
            ladders,
            grading: Grading::default(),
            scratch,
            problem: Mutex::default(),
            written_links: Mutex::default(),
            _lock: lock,
        });
        app.update_links()?;
        ladder::start(&app, ladder_inbox)?;
        let follower = Arc::clone(&app);
        let thread = std::thread::Builder::new().name("course".to_owned());
        thread.stack_size(crate::queue::STACK_BYTES).spawn(move || follower.follow_course())?;
        Ok(app)
    }

    pub fn link(&self, account: &Account) -> Option<String> {
        Some(format!("{}/#{}", self.address.url(), self.accounts.token(account)?))
    }

    pub fn link_of_role(&self, role: Role) -> Option<String> {
        self.link(&*self.accounts.of_role(role)?)
    }

    /// Gives every student an account, and writes the links of those on the roster.
    pub fn update_links(&self) -> Result<(), HostError> {
        let mut written = self.written_links.lock();
        let state = self.course.state();
        let ids = Vec::from_iter(state.students().iter().map(|student| &student.id[..]));
        self.accounts.add(Role::Student, &ids)?;
        let listed = state.students().iter().filter(|student| state.is_on_roster(&student.id));
        let rows = listed.map(|student| {
            let link = self.accounts.of_student(&student.id).and_then(|it| self.link(&it));
            vec![student.name.clone(), student.id.clone(), link.unwrap_or_default()]
        });
        let heading = ["name", "id", "link"].map(str::to_owned).to_vec();
        let sheet = agon_course::sheet_bytes([heading].into_iter().chain(rows));
        if sheet != *written {
            write_private(&self.course.folder().join(LINKS_FILE), &sheet)?;
            *written = sheet;
        }
        Ok(())
    }

    /// Puts each change of the course's files, and each run of `agon course`, into force.
    fn follow_course(self: Arc<Self>) {
        let mut followed = None;
        loop {
            let reloaded = self.course.reload().map_err(HostError::from);
            let state = self.course.state();
            let mut adopted = Ok(());
            if followed.as_ref().is_none_or(|followed| !Arc::ptr_eq(followed, &state)) {
                self.ladders.update_players();
                adopted = self.update_links().and_then(|()| checks::resume(&self));
                if adopted.is_ok() && followed.replace(state).is_some() {
                    self.events.send(Event::general(EventKind::Course));
                }
            }
            let problem = reloaded.and(adopted).err().map(|error| error.to_string());
            if std::mem::replace(&mut *self.problem.lock(), problem.clone()) != problem {
                problem.inspect(|problem| tracing::error!("{}", agon_core::printable(problem)));
                self.events.send(Event::general(EventKind::Course));
            }
            std::thread::sleep(RELOAD_PERIOD);
        }
    }
}
