DROP TABLE IF EXISTS vehicles, trips;
CREATE TABLE vehicles (id int PRIMARY KEY, depot int NOT NULL, reserved boolean NOT NULL DEFAULT false);
CREATE TABLE trips (id int PRIMARY KEY, vehicle int NOT NULL, stop int NOT NULL);
INSERT INTO vehicles SELECT n, 1 + n % 20 FROM generate_series(1, 3000) n;
INSERT INTO trips SELECT n, 1 + n * 7 % 3000, 1 + n % 300 FROM generate_series(1, 1000) n;
CREATE INDEX ON vehicles (depot);
ANALYZE vehicles, trips;
