/** Measurements of three processes that replicate a store. */
@NullMarked
package io.gangway.jmh.replicated;

import org.jspecify.annotations.NullMarked;
