/** The B+tree of immutable pages: reading it, and merging changes into a new one. */
@NullMarked
package io.gangway.engine.tree;

import org.jspecify.annotations.NullMarked;
