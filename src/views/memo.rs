//! Remembers results that stay the same from frame to frame.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Mutex, PoisonError};

use crate::run::Result;

/// Dragging a range makes a new key in every frame, so only some results are kept.
pub(super) struct Memo<K, V, const MOST_KEPT: usize = 32>(Mutex<HashMap<K, V>>);

impl<K, V, const MOST_KEPT: usize> Default for Memo<K, V, MOST_KEPT> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, V: Clone, const MOST_KEPT: usize> Memo<K, V, MOST_KEPT> {
    pub fn get(&self, key: K, work_out: impl FnOnce() -> Result<V>) -> Result<V> {
        let known = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(found) = known().get(&key) {
            return Ok(found.clone());
        }
        let (value, mut known) = (work_out()?, known());
        if known.len() >= MOST_KEPT {
            known.clear();
        }
        Ok(known.entry(key).or_insert(value).clone())
    }
}
