//! An allocator that counts only on request: counting all the time would tax the peers that
//! allocate for every message.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicBool, AtomicIsize, Ordering::Relaxed};

static COUNTING: AtomicBool = AtomicBool::new(false);
static LIVE_BYTES: AtomicIsize = AtomicIsize::new(0);

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// The heap bytes that the value `build` returns holds on to, spare capacity included.
pub fn bytes_held<T>(build: impl FnOnce() -> anyhow::Result<T>) -> anyhow::Result<f64> {
    LIVE_BYTES.store(0, Relaxed);
    COUNTING.store(true, Relaxed);
    let value = std::hint::black_box(build());
    COUNTING.store(false, Relaxed);
    value.map(|_| LIVE_BYTES.load(Relaxed) as f64)
}

struct Counting;

fn count(change: isize) {
    if COUNTING.load(Relaxed) {
        LIVE_BYTES.fetch_add(change, Relaxed);
    }
}

// SAFETY: every call goes to `System` with its arguments unchanged.
#[allow(unsafe_code)]
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        count(new_size as isize - layout.size() as isize);
        unsafe { System.realloc(block, layout, new_size) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(-(layout.size() as isize));
        unsafe { System.dealloc(block, layout) }
    }
}
