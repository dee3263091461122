/** The YCSB binding. */
@NullMarked
package io.gangway.jmh.ycsb;

import org.jspecify.annotations.NullMarked;
