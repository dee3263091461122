/** Programs to copy. Each takes an empty directory for its stores as its first argument. */
@NullMarked
package io.gangway.examples;

import org.jspecify.annotations.NullMarked;
