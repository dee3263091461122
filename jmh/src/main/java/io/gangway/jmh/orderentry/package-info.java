/** An order-entry workload of the five TPC-C transactions. It is not an audited TPC-C. */
@NullMarked
package io.gangway.jmh.orderentry;

import org.jspecify.annotations.NullMarked;
