//! Iterators over a slab.

use std::iter::FusedIterator;
use std::slice;

use crate::LinkedSlab;
use crate::entries::{Entries, Entry};
use crate::ring::Links;

impl<K, V, M> LinkedSlab<K, V, M> {
    /// The entries from front to back.
    pub fn iter(&self) -> Iter<'_, K, V, M> {
        let ends = Links { prev: self.ring.back(), next: self.ring.front() };
        Iter { slab: self, ends, left: self.len() }
    }

    /// The entries in array order, which safe Rust can lend mutably all at once.
    pub fn iter_mut(&mut self) -> IterMut<'_, K, V, M> {
        let left = self.len();
        let Entries { inline, boxed } = &mut self.entries;
        IterMut { inline: inline.iter_mut(), boxed: boxed.iter_mut(), left }
    }
}

/// Borrows the entries in list order.
#[derive(Debug)]
pub struct Iter<'a, K, V, M = ()> {
    slab: &'a LinkedSlab<K, V, M>,
    ends: Links,
    left: usize,
}

impl<K, V, M> Clone for Iter<'_, K, V, M> {
    fn clone(&self) -> Self {
        Self { ..*self }
    }
}

impl<'a, K, V, M> Iterator for Iter<'a, K, V, M> {
    type Item = (&'a K, &'a V);

    fn next(&mut self) -> Option<Self::Item> {
        self.left = self.left.checked_sub(1)?;
        let entry = self.slab.entries.get(self.ends.next);
        self.ends.next = self.slab.ring.links(self.ends.next).next;
        Some((&entry.key, &entry.value))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left, Some(self.left))
    }
}

impl<K, V, M> DoubleEndedIterator for Iter<'_, K, V, M> {
    fn next_back(&mut self) -> Option<Self::Item> {
        self.left = self.left.checked_sub(1)?;
        let entry = self.slab.entries.get(self.ends.prev);
        self.ends.prev = self.slab.ring.links(self.ends.prev).prev;
        Some((&entry.key, &entry.value))
    }
}

impl<K, V, M> ExactSizeIterator for Iter<'_, K, V, M> {}
impl<K, V, M> FusedIterator for Iter<'_, K, V, M> {}

/// Borrows the entries in no particular order, with values that can be changed.
#[derive(Debug)]
pub struct IterMut<'a, K, V, M = ()> {
    inline: slice::IterMut<'a, Option<Entry<K, V, M>>>,
    boxed: slice::IterMut<'a, Option<Box<Entry<K, V, M>>>>,
    left: usize,
}

impl<'a, K, V, M> Iterator for IterMut<'a, K, V, M> {
    type Item = (&'a K, &'a mut V);

    fn next(&mut self) -> Option<Self::Item> {
        self.left = self.left.checked_sub(1)?;
        let inline = self.inline.find_map(Option::as_mut);
        let entry = inline.or_else(|| self.boxed.find_map(Option::as_deref_mut))?;
        Some((&entry.key, &mut entry.value))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left, Some(self.left))
    }
}

impl<K, V, M> ExactSizeIterator for IterMut<'_, K, V, M> {}
impl<K, V, M> FusedIterator for IterMut<'_, K, V, M> {}

/// Hands over the entries in list order.
#[derive(Debug, Clone)]
pub struct IntoIter<K, V, M = ()>(LinkedSlab<K, V, M>);

impl<K, V, M> IntoIterator for LinkedSlab<K, V, M> {
    type Item = (K, V);
    type IntoIter = IntoIter<K, V, M>;

    fn into_iter(self) -> IntoIter<K, V, M> {
        IntoIter(self)
    }
}

impl<K, V, M> Iterator for IntoIter<K, V, M> {
    type Item = (K, V);

    fn next(&mut self) -> Option<(K, V)> {
        self.0.front().map(|slot| self.0.remove(slot))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.0.len(), Some(self.0.len()))
    }
}

impl<K, V, M> DoubleEndedIterator for IntoIter<K, V, M> {
    fn next_back(&mut self) -> Option<(K, V)> {
        self.0.back().map(|slot| self.0.remove(slot))
    }
}

impl<K, V, M> ExactSizeIterator for IntoIter<K, V, M> {}
impl<K, V, M> FusedIterator for IntoIter<K, V, M> {}
