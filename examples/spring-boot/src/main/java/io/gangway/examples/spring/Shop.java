package io.gangway.examples.spring;

import io.gangway.Codecs;
import io.gangway.Store;
import io.gangway.Table;
import io.gangway.WriteAccess;
import java.util.Objects;
import org.springframework.dao.ConcurrencyFailureException;
import org.springframework.http.HttpStatus;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

@RestController
class Shop {
    private final Table<String, Long> stock;
    private final WriteAccess access;
    private final JdbcTemplate database;

    Shop(Store store, WriteAccess access, JdbcTemplate database) {
        this.stock = store.table("stock", Codecs.STRING, Codecs.LONG);
        this.access = access;
        this.database = database;
    }

    record Item(long inStock, long ordered) {}

    @GetMapping("/items/{item}")
    Item item(@PathVariable("item") String item) {
        Long ordered = database.queryForObject("select sum(quantity) from orders where item = ?", Long.class, item);
        return new Item(access.getOrDefault(stock, item, 0L), Objects.requireNonNullElse(ordered, 0L));
    }

    @PostMapping("/items/{item}/deliveries")
    @Transactional
    void deliver(@PathVariable("item") String item, @RequestParam("count") int count) {
        changeStock(item, positive(count));
    }

    /** The row and the new stock commit together, and an exception rolls both back. */
    @PostMapping("/items/{item}/orders")
    @Transactional
    void order(@PathVariable("item") String item, @RequestParam("count") int count) {
        database.update("insert into orders values (?, ?)", item, count);
        changeStock(item, -positive(count));
    }

    private void changeStock(String item, long change) {
        long left = Objects.requireNonNullElse(access.getForUpdate(stock, item), 0L) + change;
        if (left < 0) {
            throw new ResponseStatusException(HttpStatus.CONFLICT, "Not enough in stock");
        }
        access.put(stock, item, left);
    }

    private static int positive(int count) {
        if (count <= 0) {
            throw new ResponseStatusException(HttpStatus.BAD_REQUEST, "The count must be positive");
        }
        return count;
    }

    @ExceptionHandler(ConcurrencyFailureException.class)
    @ResponseStatus(HttpStatus.SERVICE_UNAVAILABLE)
    String tryAgain() {
        return "Nothing was changed. Try again.";
    }
}
