/** One adapter for each engine, with equal durability and memory, and its best safe settings. */
@NullMarked
package io.gangway.jmh.engines;

import org.jspecify.annotations.NullMarked;
