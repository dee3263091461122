/** The keys, values and loaded stores that all measurements share. */
@NullMarked
package io.gangway.jmh.data;

import org.jspecify.annotations.NullMarked;
