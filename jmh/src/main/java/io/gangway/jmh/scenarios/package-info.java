/** Measurements that follow a store through a story, which JMH cannot express. */
@NullMarked
package io.gangway.jmh.scenarios;

import org.jspecify.annotations.NullMarked;
