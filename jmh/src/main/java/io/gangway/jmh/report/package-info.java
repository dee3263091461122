/** Tables and charts. */
@NullMarked
package io.gangway.jmh.report;

import org.jspecify.annotations.NullMarked;
