package io.gangway.examples.quarkus;

import io.gangway.ConflictException;
import io.gangway.Table;
import io.gangway.WriteAccess;
import jakarta.transaction.Transactional;
import jakarta.ws.rs.BadRequestException;
import jakarta.ws.rs.ClientErrorException;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.Response;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Objects;
import javax.sql.DataSource;
import org.jboss.resteasy.reactive.server.ServerExceptionMapper;

/** The shop's requests. The database needs {@code create table orders (item varchar(80), quantity bigint)}. */
@Path("/items/{item}")
public class Shop {
    /** What is left of an item, and what was ordered. */
    public record Item(long inStock, long ordered) {}

    private final Table<String, Long> stock;
    private final WriteAccess access;
    private final DataSource database;

    Shop(Table<String, Long> stock, WriteAccess access, DataSource database) {
        this.stock = stock;
        this.access = access;
        this.database = database;
    }

    @GET
    public Item item(@PathParam("item") String item) throws SQLException {
        try (Connection connection = database.getConnection();
                PreparedStatement query =
                        connection.prepareStatement("select sum(quantity) from orders where item = ?")) {
            query.setString(1, item);
            ResultSet sum = query.executeQuery();
            return new Item(access.getOrDefault(stock, item, 0L), sum.next() ? sum.getLong(1) : 0);
        }
    }

    @POST
    @Path("deliveries")
    @Transactional
    public void deliver(@PathParam("item") String item, @QueryParam("count") int count) {
        changeStock(item, count, 1);
    }

    /** The row and the new stock commit together, and an exception rolls both back. */
    @POST
    @Path("orders")
    @Transactional(rollbackOn = SQLException.class)
    public void order(@PathParam("item") String item, @QueryParam("count") int count) throws SQLException {
        changeStock(item, count, -1);
        try (Connection connection = database.getConnection();
                PreparedStatement insert = connection.prepareStatement("insert into orders values (?, ?)")) {
            insert.setString(1, item);
            insert.setLong(2, count);
            insert.execute();
        }
    }

    private void changeStock(String item, long count, int sign) {
        if (count <= 0) {
            throw new BadRequestException("The count must be positive");
        }
        long left = Objects.requireNonNullElse(access.getForUpdate(stock, item), 0L) + sign * count;
        if (left < 0) {
            throw new ClientErrorException("Not enough in stock", Response.Status.CONFLICT);
        }
        access.put(stock, item, left);
    }

    @ServerExceptionMapper
    public Response tryAgain(ConflictException conflict) {
        return Response.status(Response.Status.SERVICE_UNAVAILABLE)
                .entity("Nothing was changed. Try again.")
                .build();
    }
}
