/** The fixed-rate load generator and its picture. */
@NullMarked
package io.gangway.jmh.latency;

import org.jspecify.annotations.NullMarked;
