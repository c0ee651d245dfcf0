//! Remembers results that stay the same from frame to frame.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Mutex, PoisonError};

use crate::run::Result;

/// Dragging a range makes a new key in every frame.
const MOST_KEPT: usize = 32;

pub(super) struct Memo<K, V>(Mutex<HashMap<K, V>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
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
