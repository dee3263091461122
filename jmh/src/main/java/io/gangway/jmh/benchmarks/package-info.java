/** The JMH benchmarks. */
@NullMarked
package io.gangway.jmh.benchmarks;

import org.jspecify.annotations.NullMarked;
