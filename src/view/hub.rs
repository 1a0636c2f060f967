//! What the threads share: the bake that is wanted, and the last one that was made.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::Sender;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use serde::Serialize;

use super::ViewEvent;
use super::bake_result::BakeResult;
use crate::diag::{Diagnostics, Severity};

/// How long a request for news is held before it gets the old status again.
const LONGEST_WAIT: Duration = Duration::from_secs(20);

/// What the page is told whenever any of it changes.
#[derive(Clone, Default, Serialize)]
pub(super) struct Status {
    /// Rises with each change.
    serial: u64,
    name: String,
    /// The variant that is asked for, which after a mistake is not the one that is shown.
    variant: u64,
    /// The twin that is asked for, counted from 1. The original is 0.
    twin: usize,
    /// The serial at which the last good result came.
    #[serde(rename = "take")]
    result: Option<u64>,
    is_baking: bool,
    /// The share that is done, once a bake has taken a while.
    progress: Option<f64>,
    messages: Vec<Shown>,
}

#[derive(Clone, Serialize)]
struct Shown {
    severity: Severity,
    text: String,
}

#[derive(Default)]
struct State {
    status: Status,
    result: Option<Arc<BakeResult>>,
    is_ordered: bool,
    is_closed: bool,
    /// That of the bake under way.
    stop: Arc<AtomicBool>,
}

/// One bake to do.
pub(super) struct Order {
    pub variant: u64,
    pub twin: usize,
    /// Set once a newer order has made this one pointless.
    pub stop: Arc<AtomicBool>,
}

pub(super) struct Hub {
    state: Mutex<State>,
    changed: Condvar,
    events: Sender<ViewEvent>,
}

impl Hub {
    /// It starts with an order for `variant`.
    pub fn new(name: String, variant: u64, events: Sender<ViewEvent>) -> Hub {
        // Counting from the clock keeps a page that outlives its server from mistaking the next
        // server's results for those that it has.
        let serial = SystemTime::UNIX_EPOCH.elapsed().map_or(1, |age| age.as_millis() as u64);
        let status = Status { serial, name, variant, is_baking: true, ..Status::default() };
        let state = Mutex::new(State { status, is_ordered: true, ..State::default() });
        Hub { state, changed: Condvar::new(), events }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn change(&self, edit: impl FnOnce(&mut State)) {
        let mut state = self.state();
        state.status.serial += 1;
        edit(&mut state);
        self.changed.notify_all();
    }

    /// Does nothing if the order has been overtaken.
    fn change_for(&self, order: &Order, edit: impl FnOnce(&mut State)) {
        self.change(|state| {
            if !order.stop.load(Ordering::Relaxed) {
                edit(state);
            }
        });
    }

    pub fn tell(&self, event: ViewEvent) {
        _ = self.events.send(event);
    }

    /// Stops any bake under way and asks for another, of the same variant unless one is given.
    pub fn order(&self, variant: Option<u64>) {
        self.change(|State { status, is_ordered, stop, .. }| {
            stop.store(true, Ordering::Relaxed);
            status.variant = variant.unwrap_or(status.variant);
            (*is_ordered, status.is_baking, status.progress) = (true, true, None);
        });
    }

    pub fn order_twin(&self, twin: usize) {
        self.state().status.twin = twin;
        self.order(None);
    }

    /// Waits for an order. `None` once the viewer has ended.
    pub fn next_order(&self) -> Option<Order> {
        let waited =
            self.changed.wait_while(self.state(), |state| !state.is_ordered && !state.is_closed);
        let mut state = waited.unwrap_or_else(PoisonError::into_inner);
        (state.is_ordered, state.stop) = (false, Arc::default());
        let order = Order {
            variant: state.status.variant,
            twin: state.status.twin,
            stop: state.stop.clone(),
        };
        (!state.is_closed).then_some(order)
    }

    pub fn advance(&self, order: &Order, share: f64) {
        self.change_for(order, |state| {
            state.status.progress = Some(share);
            self.tell(ViewEvent::Progress(share));
        });
    }

    /// Shows a result, and clears the messages of the one before.
    pub fn show(&self, order: &Order, result: BakeResult) {
        self.change_for(order, |state| {
            (state.result, state.status.result) =
                (Some(Arc::new(result)), Some(state.status.serial));
            state.status.messages.clear();
        });
    }

    /// Ends an order. Whatever was last shown stays.
    pub fn finish(&self, order: &Order, messages: Diagnostics, seconds: f64) {
        self.change_for(order, |State { status, .. }| {
            let each = messages.messages().iter();
            status.messages = each
                .map(|message| Shown { severity: message.severity, text: message.render(false) })
                .collect();
            (status.is_baking, status.progress) = (false, None);
            let is_ready = messages.count(Severity::Error) == 0;
            if !status.messages.is_empty() {
                self.tell(ViewEvent::Messages(messages));
            }
            if is_ready {
                self.tell(ViewEvent::Ready { variant: order.variant, seconds });
            }
        });
    }

    /// The status, as soon as it is not the one with the serial `known`.
    pub fn news(&self, known: Option<u64>) -> Status {
        let is_old = |state: &mut State| Some(state.status.serial) == known;
        let waited = self.changed.wait_timeout_while(self.state(), LONGEST_WAIT, is_old);
        waited.unwrap_or_else(PoisonError::into_inner).0.status.clone()
    }

    /// `None` if it has been replaced.
    pub fn result(&self, serial: u64) -> Option<Arc<BakeResult>> {
        let state = self.state();
        state.result.clone().filter(|_| state.status.result == Some(serial))
    }

    pub fn close(&self) {
        self.change(|state| {
            state.is_closed = true;
            state.stop.store(true, Ordering::Relaxed);
        });
    }

    pub fn is_closed(&self) -> bool {
        self.state().is_closed
    }
}
