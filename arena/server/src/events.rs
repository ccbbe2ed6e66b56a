//! Tells open pages what to fetch again. An event holds no data, so it can give none away.

use std::sync::Arc;

use serde::Serialize;
use tokio::sync::{broadcast, watch};

/// A page that falls further behind is told to fetch everything.
const BACKLOG: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum EventKind {
    /// Anything may have changed.
    Hello,
    Course,
    Standings,
    Featured,
    Submissions,
    Check,
    Grades,
}

#[derive(Debug, Serialize)]
pub struct Event {
    pub kind: EventKind,
    pub assignment: Option<String>,
    /// The key of the entrant whose work it is about. Others are not told of it.
    #[serde(skip)]
    pub entrant: Option<String>,
}

impl Event {
    pub const fn general(kind: EventKind) -> Event {
        Event { kind, assignment: None, entrant: None }
    }

    pub fn of_assignment(kind: EventKind, assignment: &str) -> Event {
        Event { kind, assignment: Some(assignment.to_owned()), entrant: None }
    }

    pub fn of_entrant(kind: EventKind, assignment: &str, key: &str) -> Event {
        Event { entrant: Some(key.to_owned()), ..Event::of_assignment(kind, assignment) }
    }
}

pub struct Events {
    sender: broadcast::Sender<Arc<Event>>,
    is_closed: watch::Sender<bool>,
}

impl Default for Events {
    fn default() -> Events {
        Events { sender: broadcast::Sender::new(BACKLOG), is_closed: watch::Sender::new(false) }
    }
}

impl Events {
    pub fn send(&self, event: Event) {
        // It is no error that no page is open.
        let _ = self.sender.send(Arc::new(event));
    }

    pub fn subscribe(&self) -> broadcast::Receiver<Arc<Event>> {
        self.sender.subscribe()
    }

    /// Says that the server is stopping.
    pub fn close(&self) {
        self.is_closed.send_replace(true);
    }

    pub fn closed(&self) -> impl Future<Output = ()> + use<> {
        let mut is_closed = self.is_closed.subscribe();
        async move {
            let _ = is_closed.wait_for(|is_closed| *is_closed).await;
        }
    }
}
