// Package api serves the helpdesk over HTTP.
package api

import (
	"net/http"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	"example.com/helpdesk/internal/desk"
)

type handlers struct{ desk *desk.Desk }

// New returns the routes.
func New(d *desk.Desk) http.Handler {
	h := &handlers{d}
	e := echo.New()
	e.Use(middleware.Recover(), middleware.RequestID(), middleware.BodyLimit("1M"))
	e.GET("/articles", searchArticles(d))
	agents := e.Group("", h.countUsage)
	agents.POST("/tickets", h.createTicket)
	agents.GET("/tickets/:id", withID(h.showTicket))
	agents.POST("/tickets/:id/comments", withID(h.addComment))
	agents.PUT("/tickets/:id/assignee", withID(h.assignTicket))
	agents.GET("/agents/:id/dashboard", withID(h.showDashboard))
	return e
}

func (h *handlers) countUsage(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if err := h.desk.CountUsage(c.Request().Context(), c.RealIP()); err != nil {
			return err
		}
		return next(c)
	}
}

// withID adapts a handler that takes the path's id and returns its answer.
func withID(handle func(c echo.Context, id int) (any, error)) echo.HandlerFunc {
	return func(c echo.Context) error {
		var id int
		if err := echo.PathParamsBinder(c).MustInt("id", &id).BindError(); err != nil {
			return err
		}
		answer, err := handle(c, id)
		if err != nil {
			return err
		}
		return c.JSON(http.StatusOK, answer)
	}
}

func searchArticles(d *desk.Desk) echo.HandlerFunc {
	return func(c echo.Context) error {
		query := c.QueryParam("q")
		if err := d.CountSearch(c.Request().Context(), query); err != nil {
			return err
		}
		titles := d.Library.Search(query)
		return c.JSON(http.StatusOK, echo.Map{"titles": titles[:min(len(titles), 10)]})
	}
}

func (h *handlers) createTicket(c echo.Context) error {
	var form struct{ Subject string }
	if err := c.Bind(&form); err != nil {
		return err
	}
	id, err := h.desk.CreateTicket(c.Request().Context(), form.Subject)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusCreated, echo.Map{"id": id})
}

func (h *handlers) showTicket(c echo.Context, id int) (any, error) {
	comments, err := h.desk.Thread(c.Request().Context(), id)
	return echo.Map{"comments": comments, "due_hours": h.desk.Policies.DueHours()}, err
}

func (h *handlers) addComment(c echo.Context, id int) (any, error) {
	var comment desk.Comment
	if err := c.Bind(&comment); err != nil {
		return nil, err
	}
	err := h.desk.AddComment(c.Request().Context(), id, comment)
	return comment, err
}

func (h *handlers) assignTicket(c echo.Context, id int) (any, error) {
	agent, err := h.desk.Assign(c.Request().Context(), id)
	return echo.Map{"agent": agent}, err
}

func (h *handlers) showDashboard(c echo.Context, id int) (any, error) {
	return h.desk.Dashboard(c.Request().Context(), id)
}
