//! What one query holds of a hub's limits.

use std::sync::Arc;

use confero_wire::{Code, Refusal, limit};
use parking_lot::Mutex;
use tokio::{sync::OwnedSemaphorePermit, task};

use super::{Admission, Usage, share_of, stopping};
use crate::allocator;

/// What a cell takes, in all the forms that it passes through.
const CELL_BYTES: usize = 48;

/// One query's place in the hub, from its first byte to the last of its response. It ends with its last clone.
#[derive(Clone)]
pub(crate) struct Ticket(Arc<Claim>);

struct Claim {
    admission: Arc<Admission>,
    client: i64,
    /// Locked only while the usage is.
    held: Mutex<Held>,
    turn: Mutex<Option<Turn>>,
}

#[derive(Clone, Copy, Default)]
struct Held {
    bytes: usize,
    /// The part of them that is the request's body.
    body_bytes: usize,
    is_in_flight: bool,
}

/// The right to parse long JSON. It passes on once the pages that parsing took are back with the system.
struct Turn(Option<OwnedSemaphorePermit>);

impl Drop for Turn {
    fn drop(&mut self) {
        let permit = self.0.take();
        task::spawn_blocking(move || {
            allocator::release_free_pages();
            drop(permit);
        });
    }
}

impl Admission {
    /// Lets the client with this account id send a query. It is in flight only from [`Ticket::start`] on, so that slow
    /// senders take no place from others.
    pub fn enter(self: &Arc<Self>, client: i64) -> Result<Ticket, Refusal> {
        if self.is_closed() {
            return Err(stopping());
        }
        let mut usage = self.usage.lock();
        usage.require_place(self.limits.requests)?;
        let share = share_of(self.limits.requests);
        let own = usage.clients.entry(client).or_default();
        if own.tickets >= share {
            let cause =
                format!("this client has {share} queries open, which is its share of the limit (--max-requests)");
            return Err(usage.busy(cause));
        }
        own.tickets += 1;
        let claim = Claim { admission: Arc::clone(self), client, held: Mutex::default(), turn: Mutex::default() };
        Ok(Ticket(claim.into()))
    }
}

impl Claim {
    fn set(&self, usage: &mut Usage, new: Held) {
        let mut held = self.held.lock();
        let own = usage.clients.entry(self.client).or_default();
        own.bytes = own.bytes - held.bytes + new.bytes;
        usage.bytes = usage.bytes - held.bytes + new.bytes;
        usage.in_flight = usage.in_flight - usize::from(held.is_in_flight) + usize::from(new.is_in_flight);
        *held = new;
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        let mut usage = self.admission.usage.lock();
        self.set(&mut usage, Held::default());
        usage.clients.entry(self.client).or_default().tickets -= 1;
    }
}

impl Ticket {
    /// Waits until no other query is parsing long JSON, and keeps them from it until [`Self::end_parsing`].
    pub async fn wait_for_turn(&self) {
        let permit = Arc::clone(&self.0.admission.parser).acquire_owned().await.ok();
        *self.0.turn.lock() = Some(Turn(permit));
    }

    /// Call once the query is a table of so many cells. Gives back what parsing took, and the turn.
    pub fn end_parsing(&self, cells: usize) {
        let mut usage = self.0.admission.usage.lock();
        let held = *self.0.held.lock();
        // The texts of levels are no longer than the body.
        let bytes = held.bytes.min(held.body_bytes + cells * CELL_BYTES);
        self.0.set(&mut usage, Held { bytes, ..held });
        drop(usage);
        self.0.turn.lock().take();
    }

    /// Call once the body has arrived.
    pub fn start(&self) -> Result<(), Refusal> {
        let admission = &self.0.admission;
        let mut usage = admission.usage.lock();
        // Checked under the lock, so that a drain cannot miss this query.
        if admission.is_closed() {
            return Err(stopping());
        }
        usage.require_place(admission.limits.requests)?;
        let bytes = self.0.held.lock().bytes;
        self.0.set(&mut usage, Held { bytes, body_bytes: bytes, is_in_flight: true });
        Ok(())
    }

    /// Call once the response is made: from then on, only its bytes are held.
    pub fn finish(&self, response_bytes: usize) {
        self.0.turn.lock().take();
        self.0.set(&mut self.0.admission.usage.lock(), Held { bytes: response_bytes, ..Held::default() });
    }

    /// Call before allocating.
    pub fn reserve(&mut self, more: usize) -> Result<(), Refusal> {
        let most = self.0.admission.limits.memory_bytes;
        let limit = || format!("the limit of {most} bytes of memory (--max-memory-bytes)");
        let mut usage = self.0.admission.usage.lock();
        let held = *self.0.held.lock();
        let bytes = held.bytes.saturating_add(more);
        if bytes > most {
            return Err(Code::TooLarge.because(format!("this query alone would pass {}: send fewer rows", limit())));
        }
        // The last sixteenth is kept for small queries, so that large ones never shut them out.
        let is_small = bytes <= most / 256;
        let room = if is_small || usage.bytes == held.bytes { most } else { most - most / 16 };
        if usage.bytes + more > room {
            return Err(usage.busy(format!("with this query, those in flight would pass {}", limit())));
        }
        let own = &usage.clients[&self.0.client];
        if own.tickets > 1 && own.bytes + more > share_of(most) {
            return Err(usage.busy(format!("with this query, this client would pass its share of {}", limit())));
        }
        self.0.set(&mut usage, Held { bytes, ..held });
        Ok(())
    }

    /// Checks the shape of a table, and reserves memory for its cells.
    pub fn reserve_table(&mut self, rows: usize, columns: usize) -> Result<(), Refusal> {
        self.check_shape(rows, columns)?;
        self.reserve(rows * columns * CELL_BYTES)
    }

    pub fn check_shape(&self, rows: usize, columns: usize) -> Result<(), Refusal> {
        let most = self.0.admission.limits.rows;
        if rows > most {
            return Err(Code::TooLarge.because(format!("the query has {rows} rows; the limit is {most} (--max-rows)")));
        }
        let cells = rows.saturating_mul(columns);
        if cells > limit::CELLS {
            return Err(Code::TooLarge.because(format!("the query has {cells} cells; the limit is {}", limit::CELLS)));
        }
        Ok(())
    }
}
