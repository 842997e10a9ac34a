add_compile_options($<$<CONFIG:Release>:-O1>)
bufscope_part(bufscope_views STATIC)
bufscope_sources_by_folder(bufscope_views
  inspector.cpp tabs.cpp
  charts/bar_chart.cpp charts/frame_buckets.cpp charts/frames_page.cpp charts/level_chart.cpp
  charts/memory_page.cpp charts/plot.cpp charts/site_bands.cpp charts/start_up_page.cpp
  compare/comparison_page.cpp
  contents/contents_export.cpp contents/contents_page.cpp contents/contents_viewer.cpp
  contents/histogram_view.cpp contents/picture_panes.cpp contents/value_table.cpp
  contents/viewed_pair.cpp
  details/buffer_details.cpp details/call_details.cpp details/details.cpp
  details/details_builder.cpp details/details_pane.cpp details/finding_details.cpp
  details/frame_details.cpp details/launch_details.cpp
  details/occurrences.cpp details/run_details.cpp details/section_view.cpp details/stop_button.cpp
  details/suppress_dialog.cpp details/suppression_bar.cpp
  findings/findings_view.cpp
  shared/document.cpp shared/empty_state.cpp shared/labels.cpp shared/overview.cpp
  shared/query_runner.cpp shared/span_text.cpp shared/suppression_source.cpp shared/text.cpp
  shared/theme.cpp
  source/code_view.cpp source/editor.cpp source/editor_dialog.cpp source/link_button.cpp
  source/source_paths.cpp source/source_view.cpp source/syntax.cpp
  summary/count_button.cpp summary/summary_strip.cpp summary/summary_text.cpp
  tables/buffers_page.cpp tables/call_list.cpp tables/calls_page.cpp tables/cell_delegate.cpp
  tables/devices_page.cpp tables/kernels_page.cpp tables/notes_pane.cpp tables/output_log.cpp tables/output_page.cpp
  tables/tab_page.cpp tables/table.cpp tables/table_model.cpp tables/table_rows.cpp
  timeline/arrangement.cpp timeline/arrows.cpp timeline/bars.cpp timeline/buffer_lane.cpp
  timeline/crisp.cpp timeline/events_lane.cpp timeline/fold_lane.cpp timeline/folds.cpp timeline/frames_row.cpp
  timeline/lane_header.cpp timeline/lane_layout.cpp timeline/lane_list.cpp
  timeline/lane_order.cpp timeline/legend.cpp timeline/levels.cpp timeline/links.cpp
  timeline/mark_data.cpp timeline/marks.cpp timeline/minimap.cpp timeline/peers.cpp timeline/queue_lane.cpp
  timeline/search_box.cpp timeline/seeking.cpp timeline/targets.cpp
  timeline/thread_lane.cpp timeline/timeline_data.cpp timeline/timeline_image.cpp
  timeline/timeline_input.cpp timeline/timeline_painter.cpp timeline/timeline_view.cpp
  timeline/traffic.cpp)
set_target_properties(bufscope_views PROPERTIES AUTOMOC ON)
target_link_libraries(bufscope_views
  PUBLIC bufscope_diff Qt6::Widgets PRIVATE bufscope_replay bufscope_symbols Qt6::Charts)
