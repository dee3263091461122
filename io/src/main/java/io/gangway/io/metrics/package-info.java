/** What a store and a log share of Micrometer and the flight recorder. */
@NullMarked
package io.gangway.io.metrics;

import org.jspecify.annotations.NullMarked;
